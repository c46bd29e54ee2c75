"""A server that NEO4J_URI names, set up as a hosted one is."""

import subprocess
import sys
from contextlib import ExitStack
from unittest.mock import Mock

import neo4j
import pytest
import trustme
from cryptography.hazmat.primitives import serialization

import guildgraph.api as gg
from guildgraph.cypher import database, jobs
from guildgraph.cypher.local import launch
from guildgraph.cypher.settings import from_environment
from support.commands import call
from support.samples import clique

HOSTED = """
initial.dbms.default_database=games
server.bolt.tls_level=REQUIRED
dbms.ssl.policy.bolt.enabled=true
dbms.ssl.policy.bolt.base_directory=.
dbms.ssl.policy.bolt.private_key=key.pem
dbms.ssl.policy.bolt.public_certificate=certificate.pem
db.lock.acquisition.timeout=100ms
db.memory.transaction.max=20m
"""
ORPHAN = "CREATE INDEX guildgraph_{} FOR (n:{}) ON (n.{})"
"""What a kill leaves between a constraint's index and the constraint."""


@pytest.fixture(scope="module")
def started(own_server):
    """The server's settings, and the file of the authority that signed its certificate."""
    home, authority = own_server.home, trustme.CA()
    home.neo4j.mkdir()
    certificate = authority.issue_cert("127.0.0.1")
    key = serialization.load_pem_private_key(certificate.private_key_pem.bytes(), None)
    pkcs8 = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    (home.neo4j / "key.pem").write_bytes(key.private_bytes(*pkcs8, serialization.NoEncryption()))
    certificate.cert_chain_pems[0].write_to_path(home.neo4j / "certificate.pem")
    authority.cert_pem.write_to_path(home.root / "authority.pem")
    home.overrides.write_text(home.overrides.read_text() + HOSTED)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(launch, "_check_database", lambda *_: None)  # It would not use TLS.
        return own_server.start(), home.root / "authority.pem"


def point_at(monkeypatch, settings, scheme):
    address = settings.uri.removeprefix("bolt://")
    monkeypatch.setenv("NEO4J_URI", f"{scheme}://{address}")
    monkeypatch.setenv("NEO4J_AUTH", f"neo4j/{settings.password}")
    return address


@pytest.fixture
def hosted(started, monkeypatch):
    point_at(monkeypatch, started[0], "neo4j+ssc")


@pytest.mark.parametrize(
    ("variables", "account"),
    [
        ({"PASSWORD": "a secret"}, ("neo4j", "a secret")),
        ({"USER": "ann", "PASSWORD": "p"}, ("ann", "p")),
        ({"USER": "ann", "USERNAME": "bob"}, ("bob", "")),
        ({"AUTH": "ann/p/q"}, ("ann", "p/q")),
        ({"AUTH": "ann/p", "USER": "bob", "PASSWORD": "q"}, ("bob", "q")),
        ({"AUTH": "none"}, ("neo4j", "")),
        ({"AUTH": "ann:p", "PASSWORD": "q"}, ("neo4j", "q")),
    ],
)
def test_the_account_is_taken_from_the_environment(monkeypatch, variables, account):
    for name, value in {"URI": "bolt://127.0.0.1:1", **variables}.items():
        monkeypatch.setenv(f"NEO4J_{name}", value)
    settings = from_environment()
    assert (settings.uri, settings.auth, settings.database) == ("bolt://127.0.0.1:1", account, None)


def test_an_unreadable_account_is_refused_and_not_repeated(monkeypatch):
    monkeypatch.setenv("NEO4J_URI", "bolt://127.0.0.1:1")
    monkeypatch.setenv("NEO4J_AUTH", "hunter2")
    with pytest.raises(gg.DatabaseError, match=r"^NEO4J_AUTH must be USER/PASSWORD, or none\.$"):
        from_environment()


@pytest.mark.slow
def test_the_home_database_is_used_and_a_missing_one_is_named(hosted, monkeypatch):
    assert gg.query("CALL db.info() YIELD name RETURN name").loc[0, "name"] == "games"
    monkeypatch.setenv("NEO4J_DATABASE", "typo")
    with pytest.raises(gg.DatabaseError, match=r"typo.*NEO4J_DATABASE"):
        gg.worlds()


@pytest.mark.parametrize(
    ("given", "trusted", "right"),
    [("neo4j", True, "neo4j+s"), ("bolt", False, "bolt+ssc"), ("neo4j+s", False, "neo4j+ssc")],
)
def test_a_server_that_requires_tls_is_told_apart(started, monkeypatch, given, trusted, right):
    address = point_at(monkeypatch, started[0], given)
    if trusted:
        monkeypatch.setenv("SSL_CERT_FILE", str(started[1]))
    with pytest.raises(gg.DatabaseError) as refusal:
        gg.worlds()
    assert str(refusal.value).endswith(f"set NEO4J_URI to {right}://{address}")


def test_a_server_without_tls_is_told_apart(server, monkeypatch):
    address = point_at(monkeypatch, server.start(), "neo4j+s")
    with pytest.raises(gg.DatabaseError, match=f"does not use TLS.*neo4j://{address}"):
        gg.worlds()


@pytest.mark.parametrize("uri", ["http://{}", "https://{}", "{}", "bolt://{}x"])
def test_an_address_that_is_not_for_the_driver_is_explained(server, monkeypatch, uri):
    monkeypatch.setenv("NEO4J_URI", uri.format(server.start().uri.removeprefix("bolt://")))
    with pytest.raises(gg.DatabaseError, match="must look like neo4j://host:7687"):
        gg.worlds()


@pytest.mark.parametrize(
    "damage",
    [
        ["DROP CONSTRAINT guildgraph_lock", ORPHAN.format("lock", "GuildgraphLock", "name")],
        ["DROP CONSTRAINT guildgraph_world", ORPHAN.format("world", "World", "world")],
        ["DROP CONSTRAINT guildgraph_player", "DROP INDEX guildgraph_interacted"],
    ],
)
@pytest.mark.parametrize("stamped", [True, False])
def test_the_schema_converges_from_a_partial_state(hosted, damage, stamped):
    connection = database.connect()
    whole = connection.read("store.indexes")
    with connection.session() as session:
        for statement in damage + ([] if stamped else ["MATCH (g:Guildgraph) DELETE g"]):
            session.run(statement).consume()
    assert connection.read("store.indexes") != whole
    gg.query("RETURN 1", write=stamped)
    assert connection.read("store.indexes") == whole


def test_an_earlier_store_is_upgraded_only_by_a_command_that_writes(hosted, caplog):
    gg.query("MATCH (g:Guildgraph) SET g.format = 1", write=True)
    with pytest.raises(gg.DatabaseError, match=r"format version 1.*Nothing was changed"):
        gg.worlds()
    assert gg.db_status().loc[0, "state"] == "running"
    assert "earlier format 1" in caplog.text
    assert database.read_format(database.connect()) == (1, False)
    gg.load_interactions(clique("ab", 1), activity="mail", world="upgraded")
    assert database.read_format(database.connect()) == (database.FORMAT, False)


def test_a_read_outlasts_a_passing_error(hosted):
    connection = database.connect()
    failures = [neo4j.exceptions.SessionExpired("The leader has changed.")]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(neo4j.Session, "run", Mock(side_effect=failures))
        assert connection.read("store.ping")[0][0] == 1


def test_more_than_a_hundred_jobs_do_not_wait_for_each_other(hosted):
    connection = database.connect()
    with ExitStack() as stack:
        for number in range(101):
            stack.enter_context(jobs.activity_job(connection, "crowded", str(number)))
        assert connection.read("store.ping")[0][0] == 1


def test_an_old_server_is_refused(server, monkeypatch):
    monkeypatch.setattr(database, "OLDEST_SERVER", (5, 100))
    with pytest.raises(gg.DatabaseError, match=r"is Neo4j 5\.26.*needs 5\.100 or later"):
        database.Database(server.start())


def test_the_servers_lock_timeout_means_busy(hosted):
    connection = database.connect()
    with jobs.world_job(connection, "w"), pytest.raises(gg.BusyError, match="Another job"):
        gg.load_interactions(clique("abc", 1), activity="mail", world="w")

    gg.query("CREATE (:Note)", write=True)
    with connection.session() as session, session.begin_transaction() as holder:
        holder.run("MATCH (n:Note) SET n.by = 'one'").consume()
        with pytest.raises(gg.BusyError, match="holds a lock"):
            gg.query("MATCH (n:Note) SET n.by = 'another'", write=True)


def test_a_transaction_past_the_memory_limit_is_explained(hosted, capsys):
    outcome = call(capsys, "query", "UNWIND range(1, 9000000) AS n RETURN collect(toString(n))")
    assert outcome.status == 1
    assert "ran out of memory" in outcome.err
    assert "db.memory.transaction.max" in outcome.err


@pytest.mark.slow
def test_objects_can_be_read_through_a_routing_address(server, world, monkeypatch):
    gg.load_interactions(clique("abc", 1), activity="mail", world=world)
    point_at(monkeypatch, server.start(), "neo4j")
    # py2neo reads the environment as it is imported.
    script = f"from guildgraph.api.ogm import *; print(World({world!r}).get(Player, 'a').id)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "a\n"
