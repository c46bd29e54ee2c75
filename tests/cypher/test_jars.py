import hashlib
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from guildgraph.cypher.local import NEO4J_VERSION, jars
from guildgraph.model.errors import DatabaseError

CONTENT = b"classes"
SUMS = {"org.example:tool:1.0:linux": hashlib.sha256(CONTENT).hexdigest()}
NAME = "tool-1.0-linux.jar"


@pytest.fixture
def served(tmp_path):
    path = tmp_path / "repository/org/example/tool/1.0/tool-1.0-linux.jar"
    path.parent.mkdir(parents=True)
    path.write_bytes(CONTENT)
    return path


@pytest.fixture
def cached(tmp_path):
    (tmp_path / "cache").mkdir()
    return tmp_path / "cache" / NAME


@pytest.fixture
def fetch(tmp_path, served, cached, monkeypatch):
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "repository")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as repository:
        threading.Thread(target=repository.serve_forever, args=[0.01]).start()
        mirror = f"http://me:hunter2@127.0.0.1:{repository.server_port}/"
        monkeypatch.setenv("GUILDGRAPH_MAVEN", mirror)
        yield partial(jars.fetch, SUMS, cached.parent)
        repository.shutdown()


def test_a_jar_is_downloaded_once(fetch, served, cached):
    fetch()
    served.unlink()
    fetch()
    assert cached.read_bytes() == CONTENT


def test_a_damaged_jar_is_named_and_fetched_again(fetch, cached, caplog):
    cached.write_bytes(b"clashes")
    fetch()
    assert cached.read_bytes() == CONTENT
    assert f"{NAME} is damaged" in caplog.text


def test_a_killed_download_leaves_nothing_behind(fetch, cached):
    cached.with_suffix(".jar.part").write_bytes(CONTENT[:3])
    fetch()
    assert list(cached.parent.glob("tool*")) == [cached]
    assert cached.read_bytes() == CONTENT


def test_a_download_with_the_wrong_sum_is_not_kept(fetch, served, cached):
    served.write_bytes(b"something else")
    with pytest.raises(DatabaseError, match="arrived damaged"):
        fetch()
    assert not cached.exists()


def test_a_failed_download_names_the_jar_and_the_way_round(fetch, served):
    served.unlink()
    with pytest.raises(
        DatabaseError, match=rf"(?s){NAME}.*404.*GUILDGRAPH_MAVEN.*NEO4J_URI"
    ) as failure:
        fetch()
    assert "hunter2" not in str(failure.value)


def test_jars_brought_by_hand_are_found_at_any_depth_and_checked(served, cached, monkeypatch):
    monkeypatch.setenv("GUILDGRAPH_MAVEN", str(served.parents[3]))
    jars.fetch(SUMS, cached.parent)
    assert cached.read_bytes() == CONTENT
    cached.unlink()
    served.write_bytes(b"something else")
    with pytest.raises(DatabaseError, match="damaged"):
        jars.fetch(SUMS, cached.parent)
    served.unlink()
    with pytest.raises(DatabaseError, match=rf"has no {NAME}.*jars\.txt"):
        jars.fetch(SUMS, cached.parent)


def test_a_complete_cache_is_not_written_to(cached):
    cached.write_bytes(CONTENT)
    jars.fetch(SUMS, cached.parent)
    assert list(cached.parent.iterdir()) == [cached]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_named(fetch, cached):
    cached.with_suffix(".jar.part").symlink_to("/dev/full")
    with pytest.raises(DatabaseError, match="No space left"):
        fetch()
    assert not cached.exists()


def test_pinned_jars_fit_in_one_folder():
    assert len(set(map(jars.file_name, jars.pinned()))) == len(jars.pinned()) > 0


def test_jars_and_compose_name_the_same_version():
    assert f"org.neo4j:neo4j:{NEO4J_VERSION}" in jars.pinned()
    compose = Path(__file__).parents[2] / "docker-compose.yml"
    assert f"image: neo4j:{NEO4J_VERSION}-community" in compose.read_text()
