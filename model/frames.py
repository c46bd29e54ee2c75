"""Column types that mean the same in pandas 2.2 and 3, with no option of the user's changed."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

TEXT: Any = (
    pd.api.types.pandas_dtype("string[pyarrow_numpy]")
    if pd.__version__.startswith("2.2.")
    else pd.StringDtype("pyarrow", na_value=np.nan)
)
"""What pandas 3 calls `str`. Before it, that name makes objects, and "nan" of a missing value."""


def from_arrow(rows: pa.Table) -> pd.DataFrame:
    """The table as a frame whose text columns are `TEXT`."""
    types = {pa.string(): TEXT, pa.large_string(): TEXT}
    frame: pd.DataFrame = rows.combine_chunks().to_pandas(use_threads=False, types_mapper=types.get)
    return frame
