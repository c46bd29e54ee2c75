import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    if "GUILDGRAPH_DATA" not in os.environ:
        pytest.skip("set GUILDGRAPH_DATA to the folder of public traces")
    return Path(os.environ["GUILDGRAPH_DATA"])
