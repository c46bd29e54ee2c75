import pandas as pd
import pytest

from guildgraph.loaders.files import formats
from guildgraph.model.errors import InputError, UsageError
from support.reading import frame, read_presence, utc, write

MOMENT = utc("2008-04-13 19:38:00")


def seconds(*times, **options):
    rows = pd.DataFrame({"time": times, "player": [f"{n:03}" for n in range(len(times))]})
    return list(
        frame(read_presence, rows.assign(zone="A"), **options).sort_values("player")["time"]
    )


ABSOLUTE = [
    "2008-04-13T19:38:00Z",
    "2008-04-13T21:38:00.999+02:00",
    "2008-04-13 14:08:00 -0530",
    "2008-04-13 19:38:00 UTC",
    "Sun, 13 Apr 2008 19:38:00 GMT",
    f"{MOMENT}",
    f"{MOMENT}.5",
    f"{MOMENT}999",
    f"{MOMENT}000000",
]
LOCAL = [
    "2008-04-13 19:38",
    "2008/04/13 19:38:00",
    "20080413T193800",
    "20080413193800",
    "200804131938",
    "20080413 19:38",
    "2008-04-13T1938",
    "13.04.2008 19:38",
    "4/13/08 7:38 PM",
    "13-Apr-2008 19:38:00",
    "April 13th, 2008 at 7:38pm",
]


@pytest.mark.parametrize("text", ABSOLUTE + LOCAL)
def test_spellings(text):
    assert seconds(text) == [MOMENT]
    assert seconds(text, timezone="Europe/Berlin") == [MOMENT - 7200 * (text in LOCAL)]


def test_spellings_may_be_mixed():
    assert set(seconds(*ABSOLUTE, *LOCAL[:4])) == {MOMENT}


def test_day_and_month_are_never_guessed():
    with pytest.raises(InputError, match=r"could be swapped.*03/04/2008.*--time-format"):
        seconds("01/01/2008", "03/04/2008")
    assert seconds("03/04/2008", time_format="%d/%m/%Y") == [utc("2008-04-03")]
    assert seconds("03/04/2008", time_format="%m/%d/%Y") == [utc("2008-03-04")]
    with pytest.raises(InputError, match="does not match"):
        seconds("04/13/2008", time_format="%d/%m/%Y")


def test_a_late_date_settles_the_order_for_the_whole_file(monkeypatch):
    monkeypatch.setattr(formats, "BATCH_ROWS", 1)
    assert seconds("03/04/2008", "13/04/2008")[0] == utc("2008-04-03")
    assert seconds("03/04/2008", "04/13/2008")[0] == utc("2008-03-04")
    with pytest.raises(InputError, match="position 1"):
        seconds("13/04/2008", "04/13/2008")


@pytest.mark.parametrize(
    "text",
    [
        *("", "soon", "0", "-1", "39551.8", "19:38", "24-04-13", "2008-02-30", "2008-04-13 25:00"),
        *("0001-01-01", "9999-12-31", "1970-01-01", "99999999999", "2008-04-13 19:38 CST"),
    ],
)
def test_impossible_and_implausible_times_are_bad_rows(text):
    with pytest.raises(InputError, match="position 1: time"):
        seconds("2008-04-13", text)


@pytest.mark.parametrize("text", ["2008-03-30 02:30", "2008-10-26 02:30"])
def test_the_hour_in_which_clocks_change_is_refused(text):
    with pytest.raises(InputError, match="twice or never in Europe/Berlin"):
        seconds(text, timezone="Europe/Berlin")
    assert seconds(text, timezone="+01:00") == [utc(text) - 3600]


@pytest.mark.parametrize(
    "option", [{"timezone": "Mars"}, {"time_format": "DD/MM/YYYY"}, {"encoding": "klingon"}]
)
def test_a_wrong_option_names_its_flag(tmp_path, option):
    with pytest.raises(UsageError, match="--" + next(iter(option)).replace("_", "-")):
        frame(read_presence, write(tmp_path, "time,player,zone\n2008-04-13,a,A\n"), **option)
