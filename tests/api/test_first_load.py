"""The offline import of a large first load gives the graph that transactions would."""

import numpy as np
import pandas as pd
import pytest

import guildgraph.api as gg
from guildgraph.cypher.local import importer
from guildgraph.engine.ingest import first_load, loading
from support.graph import assert_same, rows, snapshot
from support.server import cypher

IDS = ["1", "01", 'a "b", c', "x\ry", "n\0l", "back\\", '\\"', "Ünï 龍 🐉", "a;b", "t\tab"]
WORLD, ACTIVITY = 'a "world", \\', "mail, 'gifts'"


@pytest.fixture(autouse=True)
def imports(own_server, monkeypatch):
    """On an empty database where any load is large. Lists the worlds that were imported."""
    monkeypatch.setenv("GUILDGRAPH_HOME", str(own_server.home.root))
    monkeypatch.setattr(first_load, "LEAST_ROWS", 1)
    done, original = [], importer.import_interactions

    def recording(server, database, world, *rest):
        if imported := original(server, database, world, *rest):
            done.append(world)
        return imported

    monkeypatch.setattr(importer, "import_interactions", recording)
    cypher(own_server, "MATCH (n:!Guildgraph) DETACH DELETE n")
    return done


def messages(count=300):
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "time": 1_704_067_200 + random.integers(3 * 86_400, size=count),
            "source": random.choice(IDS, count),
            "target": random.choice(IDS, count),
            "count": random.choice([1, 2, 0.1, 1 / 3, 1e-3], count),
        }
    )


def load(table, world=WORLD, **options):
    return gg.load_interactions(table, activity=ACTIVITY, world=world, **options)


def test_an_imported_world_equals_one_written_by_transactions(own_server, imports):
    cypher(own_server, "CREATE USER analyst IF NOT EXISTS SET PASSWORD 'a long password'")
    summaries = [load(messages(), world).drop(columns="world") for world in (WORLD, "other")]
    assert imports == [WORLD]
    pd.testing.assert_frame_equal(*summaries)
    assert_same(snapshot(WORLD), snapshot("other"))
    equal = """
        MATCH (s)-[a:INTERACTED {world: $world}]->(t)
        MATCH ({world: 'other', id: s.id})-[b:INTERACTED {at: a.at}]->({id: t.id})
        WHERE valueType(a.count) = valueType(b.count) RETURN count(*)
    """
    assert rows(WORLD, equal) == [[summaries[0]["rows_kept"][0]]]
    assert {"user": "analyst"} in cypher(own_server, "SHOW USERS YIELD user")

    for world in (WORLD, "other"):
        load(messages(40), world, add=True)
        gg.detect(world=world, window="1d")
        gg.drop_load(1, world=world)
    assert_same(snapshot(WORLD), snapshot("other"))


@pytest.mark.parametrize(
    ("create", "remove"),
    [
        ("CREATE (:Note)", "MATCH (n:Note) DELETE n"),
        ("CREATE INDEX notes FOR (n:Note) ON n.text", "DROP INDEX notes"),
    ],
)
def test_a_database_with_anything_of_the_user_s_is_not_replaced(
    own_server, imports, create, remove
):
    cypher(own_server, create)
    load(messages())
    cypher(own_server, remove)
    assert imports == []


def test_a_change_log_is_not_imported(imports):
    log = messages().drop(columns="count").assign(event="add")
    gg.load_interactions(log, activity=ACTIVITY, layout="changes", world=WORLD)
    assert imports == []
    assert rows(WORLD, "MATCH ()-[r:LINKED {world: $world}]->() RETURN count(r) > 0") == [[True]]


@pytest.mark.slow
def test_what_is_written_during_the_import_is_kept(own_server, imports, monkeypatch):
    run = importer._run_importer
    monkeypatch.setattr(
        importer,
        "_run_importer",
        lambda *given: (run(*given), cypher(own_server, "CREATE (:Note)")),
    )
    load(messages())
    assert imports == []
    assert cypher(own_server, "MATCH (n:Note) RETURN count(n) AS notes") == [{"notes": 1}]
    assert gg.worlds()["world"].tolist() == [WORLD]


@pytest.mark.slow
def test_an_import_whose_rows_were_never_kept_leaves_nothing_behind(imports, monkeypatch):
    def interrupt(job, new):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(loading, "store_raw_rows", interrupt)
        with pytest.raises(KeyboardInterrupt):
            load(messages())
    assert imports == [WORLD]
    with pytest.raises(gg.BusyError):
        gg.detect(world=WORLD)
    for world in (WORLD, "other"):
        load(messages(3), world)
    assert_same(snapshot(WORLD), snapshot("other"))
