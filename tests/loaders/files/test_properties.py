"""The same rows give the same result, however they are saved."""

import json

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from guildgraph.loaders.files import spool
from support.reading import frame, read_interactions, write

ROWS = st.fixed_dictionaries(
    {
        "date": st.sampled_from(["2021-03-01", "2021-03-02"]),
        "source": st.sampled_from(["7", "007", "1.5", "76561197960287931", 'Zoë "Z", Jr']),
        "target": st.sampled_from(["8", "-8", "1e5", "2021-03-01"]),
        "count": st.sampled_from([1, 2.5, 10**6]),
    }
)
SAVE = {
    "csv": lambda rows: rows.to_csv(index=False),
    "jsonl": lambda rows: rows.to_json(orient="records", lines=True),
    "json": lambda rows: json.dumps({"reply": {"rows": rows.to_dict("records")}}, indent=1),
    "parquet": lambda rows: rows.to_parquet(),
}


@pytest.mark.parametrize("ending", SAVE)
@settings(max_examples=12)
@given(st.lists(ROWS, min_size=1, max_size=6), st.integers(1, 2), st.booleans(), st.booleans())
def test_an_export_reads_as_the_table_it_was_made_from(
    tmp_path_factory, ending, rows, parts, through_sql, on_disk
):
    folder, table = tmp_path_factory.mktemp("export"), pd.DataFrame(rows)
    for (date, part), own in table.groupby(["date", table.index % parts]):
        write(folder, SAVE[ending](own.drop(columns="date")), f"date={date}/part-{part}.{ending}")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(spool, "MEMORY", 0 if on_disk else spool.MEMORY)
        found = frame(read_interactions, folder, sql="FROM input" if through_sql else None)
    assert_frame_equal(found, frame(read_interactions, table))
