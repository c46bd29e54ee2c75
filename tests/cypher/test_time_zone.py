"""A server's `db.temporal.timezone` must change nothing."""

import re
from pathlib import Path

from guildgraph.cypher import named


def test_every_statement_that_makes_a_time_names_its_zone():
    files = list(Path(named.__file__).parent.rglob("*.cypher"))
    made = [(f.name, x) for f in files for x in re.findall(r"datetime\(\{.*?\}", f.read_text())]
    assert len(made) > 50
    assert [each for each in made if "timezone: 'Z'" not in each[1]] == []
