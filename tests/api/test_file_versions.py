"""A file that has changed since it was loaded."""

import pandas as pd
import pytest

import guildgraph.api as gg
from guildgraph.engine.ingest.loading import Loader
from guildgraph.loaders.files.options import ReadOptions
from support.corrections import COUNTS, counts, hourly, messages, refused
from support.graph import rows


def load_versions(world, file, *versions):
    """As `update` loads them."""
    loader = Loader(world, "interactions", ReadOptions(), "same files", activity="mail")
    for version in versions:
        version.to_csv(file, index=False)
        loader.load(file, dry_run=False)


def days(*counts):
    """Three rows for each day of January that has a count."""
    hours = ("08:00", "12:00", "16:00")
    return messages(*((f"0{d} {h}", n) for d, n in enumerate(counts, 1) for h in hours if n))


STRAY = messages(("01 00:00", 7)).assign(time="2001-01-01 00:00")
LATE = messages(("01 09:00", 7))
LATER = days(1, 2).replace(":00", ":30", regex=True)


@pytest.mark.parametrize(
    ("versions", "expected"),
    [
        pytest.param([days(1, 2, 3), days(0, 2, 3)], [days(1, 2, 3)], id="shortened"),
        pytest.param([days(1, 2, 9), days(0, 2, 3, 4)], [days(1, 2, 3, 4)], id="rolling"),
        pytest.param([days(1, 9), days(1, 2, 3)], [days(1, 2, 3)], id="grown"),
        pytest.param([days(9, 2, 3), days(1, 0, 3)], [days(1, 0, 3)], id="corrected"),
        pytest.param([days(9, 2), days(1)], [days(1)], id="cut back"),
        pytest.param([days(1, 2), LATER], [LATER], id="every time corrected"),
        pytest.param([pd.concat([STRAY, days(1)]), days(1)], [days(1)], id="stray mended"),
        pytest.param(
            [days(1, 2), pd.concat([LATE, days(0, 0, 3)])], [days(1, 2, 3), LATE], id="late"
        ),
        pytest.param(
            [days(1, 2), pd.concat([STRAY, days(0, 2, 3)])], [STRAY, days(1, 2, 3)], id="stray"
        ),
    ],
)
def test_a_file_s_new_version_corrects_what_it_speaks_for(world, tmp_path, versions, expected):
    load_versions(world, tmp_path / "mail.csv", *versions)
    wanted = pd.concat(expected).sort_values("time")
    assert rows(world, COUNTS) == [
        [t[5:], n] for t, n in zip(wanted["time"], wanted["count"], strict=True)
    ]


def test_a_new_version_spares_other_files_and_a_cut_first_second(world, tmp_path):
    load_versions(world, tmp_path / "west.csv", messages(("01 10:30", 7)))
    load_versions(world, tmp_path / "east.csv", hourly(1, 3, 500), hourly(0, 1, 5, 2))
    assert counts(world) == [1, 7, 3, 5, 2]
    load_versions(world, tmp_path / "next.csv", hourly(0, 3, 6, 2, 1))
    assert counts(world) == [1, 7, 3, 6, 2, 1]
    load_versions(world, tmp_path / "older.csv", hourly(1, 2, 4))
    assert counts(world) == [1, 7, 3, 6, 2, 1]
    with refused(world, "count 4 where it was 6"):
        load_versions(world, tmp_path / "mended.csv", hourly(0, 3, 4, 2, 1))


def test_one_file_is_one_file_by_any_path(world, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "link").symlink_to(tmp_path)
    days(1, 2).to_csv("mail.csv", index=False)
    gg.load_interactions("mail.csv", activity="mail", world=world)
    days(1).to_csv("mail.csv", index=False)
    with refused(world, r"3 row\(s\) that its file no longer has"):
        gg.load_interactions("link/mail.csv", activity="mail", world=world)
    load_versions(world, tmp_path / "mail.csv", days(5))
    assert counts(world) == [5] * 3
