import errno

import pytest

from guildgraph.model.files import atomic_write


def test_a_write_that_fails_leaves_the_old_file_and_names_it(tmp_path):
    (path := tmp_path / "daily.csv").write_text("yesterday")

    def write():
        with atomic_write(path) as part:
            part.write_text("tod")
            raise OSError(errno.ENOSPC, "Error writing bytes")

    with pytest.raises(OSError, match=r"No space left on device: '.*daily\.csv'"):
        write()
    assert [(each, each.read_text()) for each in tmp_path.iterdir()] == [(path, "yesterday")]


def test_a_link_stays_a_link_and_its_file_keeps_its_permissions(tmp_path):
    (path := tmp_path / "daily.csv").touch(0o640)
    (link := tmp_path / "latest.csv").symlink_to(path)
    with atomic_write(link) as part:
        part.write_text("today")
    assert (link.is_symlink(), path.read_text()) == (True, "today")
    assert path.stat().st_mode & 0o777 == 0o640
