from functools import partial

import guildgraph.api as gg
from guildgraph.engine.ingest.arrivals import Arrivals
from guildgraph.engine.ingest.sources import Source, not_loaded
from support.samples import clique


def complete(arrivals, world, folder, now):
    waiting, _ = not_loaded(world, [Source(folder, {"kind": "presence"})])
    found = arrivals.complete(waiting, now)
    arrivals.mark_handled(found)
    return [each.files for each in found]


def test_a_file_is_complete_once_it_stands_still(world, tmp_path):
    look, file = partial(complete, Arrivals(settle=5), world, tmp_path), tmp_path / "night.csv"
    (tmp_path / "upload.csv.part").write_text("a\n")
    assert look(now=0) == []
    file.write_text("a\n")
    assert look(now=0) == []
    file.write_text("a\nb\n")
    assert [look(now) for now in (5, 10, 99, 999)] == [[], [[file]], [], []]


def test_a_file_that_stops_in_mid_line_is_given_longer(world, tmp_path):
    look, file = partial(complete, Arrivals(settle=5), world, tmp_path), tmp_path / "night.csv"
    file.write_text("time,player,zone\n2024-01-01,a,Kara")
    assert [look(now) for now in (0, 59, 60)] == [[], [], [[file]]]


def test_a_new_part_is_loaded_with_the_earlier_parts_of_its_export(world, tmp_path):
    look = partial(complete, Arrivals(settle=0), world, tmp_path)
    first, second, old, new = (tmp_path / f"{name}.csv" for name in ("part-0", "part-1", "a", "b"))
    for files, loads in (
        ([first, old], [[old], [first]]),
        ([second, new], [[new], [first, second]]),
    ):
        for file in files:
            file.write_text("a\n")
        assert sorted(look(now=0)) == loads


def test_a_bad_file_is_passed_over_until_it_is_mended(world, tmp_path, caplog):
    clique("abc", 1).to_csv(tmp_path / "1.csv", index=False)
    (tmp_path / "2.csv").write_text("source,target,time\nx,y,teatime\n")
    nights = gg.watch(tmp_path, activity="mail", world=world, settle="1s")

    assert next(nights).loc[0, "players"] == 3
    assert "2.csv until it changes" in caplog.text
    clique("xy", 2).to_csv(tmp_path / "2.csv", index=False)
    assert next(nights).loc[0, "players"] == 5
