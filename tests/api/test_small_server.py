"""Large worlds on a server that allows all transactions together 250 MB. `make limits` runs it."""

import base64
import os

import numpy as np
import pandas as pd
import pytest

import guildgraph.api as gg
from guildgraph.cypher import kept
from guildgraph.cypher.database import connect
from guildgraph.cypher.local.server import LocalServer
from support.graph import rows

pytestmark = pytest.mark.skipif("GUILDGRAPH_LIMITS" not in os.environ, reason="run `make limits`")

START = 1_704_067_200
PLAYERS, MESSAGES = 200_000, 5_000_000


@pytest.fixture(scope="module", autouse=True)
def small_server(tmp_path_factory):
    server = LocalServer(tmp_path_factory.mktemp("small"))
    server.home.overrides.write_text("dbms.memory.transaction.total.max=250m\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GUILDGRAPH_HOME", str(server.home.root))
        patch.delenv("JAVA_TOOL_OPTIONS", raising=False)
        yield
    server.stop()


def test_the_largest_load_is_kept_replaced_erased_and_dropped():
    random, count = np.random.default_rng(0), 500_000
    text = base64.b64encode(random.bytes(750 * count)).decode()
    sightings = pd.DataFrame(
        {
            "time": START + np.arange(count) // 2_000 * 600,
            "player": np.arange(count) % 2_000,
            "zone": "Durotar",
            "race": [text[first : first + 1_000] for first in range(0, len(text), 1_000)],
        }
    )
    gg.load_presence(sightings, world="wide")
    assert sum(pack.size for pack in kept.all_packs(connect(), "wide")) > 370_000_000
    gg.load_presence(sightings[:4_000].assign(race="Orc"), world="wide", replace=True)
    gg.forget("7", world="wide")
    gg.drop_load(1, world="wide")
    found = "MATCH (p:Player {world: $world}) RETURN p.race, p.seconds_online, count(*)"
    assert rows("wide", found) == [["Orc", 1_200, 1_999]]
    gg.drop_world("wide")


def test_five_million_messages_are_loaded_and_detected_with_default_settings():
    random = np.random.default_rng(0)
    source = random.integers(PLAYERS, size=MESSAGES)
    mate = source // 40 * 40 + (source + random.integers(1, 40, MESSAGES)) % 40
    target = np.where(random.random(MESSAGES) < 0.8, mate, random.integers(PLAYERS, size=MESSAGES))
    time = START + random.integers(16 * 86_400, size=MESSAGES)
    messages = pd.DataFrame({"time": time, "source": source, "target": target})
    gg.load_interactions(messages[:9], activity="messages", world="first")  # or it is imported
    gg.load_interactions(messages, activity="messages", world="large")
    known = np.arange(0, PLAYERS, 10)
    gg.load_roster(pd.DataFrame({"player": known, "guild": known // 40}), world="large")

    found = gg.detect(world="large").iloc[0]
    assert (found["windows"], found["players"]) == (10, PLAYERS)
    assert found["communities"] == pytest.approx(PLAYERS / 40, rel=0.05)
    assert len(gg.communities(world="large")) == pytest.approx(10 * PLAYERS, rel=0.001)
    assert not gg.events(world="large").empty
    gg.predict(world="large", start="2024-01-13")
    predicted = "MATCH (p:Player {world: $world}) RETURN count(p.predicted_guild)"
    assert rows("large", predicted)[0][0] > 0.9 * PLAYERS
