import pandas as pd

from guildgraph.model.names import guild_label, with_guild_labels
from guildgraph.report.pictures.flows import flows_picture
from guildgraph.report.tables import GUILD, Column, Table

NAMELESS = "2009-12-20-Sir Bob"


def test_a_guild_is_never_a_bare_number_or_a_date():
    assert [guild_label(x) for x in ("103", "Owls")] == ["Guild 103", "Owls"]
    assert guild_label(NAMELESS) == "Guild Zakakibe"
    said = with_guild_labels(f"guild 7 farms {NAMELESS}.", [NAMELESS])
    assert said == f"Guild 7 farms {guild_label(NAMELESS)}."
    assert with_guild_labels("guild 2009-12-20-5, around 5").startswith(guild_label("2009-12-20-5"))


def test_names_sort_by_their_numbers_and_a_card_does_not_repeat_its_heading():
    rows = pd.DataFrame({"team": [32, 4, 5], "guild": ["10", None, "9"]})
    table = Table("teams", "", rows, {"team": Column("Team", "team"), "guild": GUILD})
    assert table.sorted("guild").rows["team"].tolist() == [5, 32, 4]
    assert table.sorted("-guild").rows["team"].tolist() == [32, 5, 4]
    assert table.filtered("guild 9").rows["team"].tolist() == [5]
    assert [cell.heading for cell in list(table.cells())[1]] == ["", "Guild"]


def test_a_label_is_broken_between_words_and_never_cut():
    flows = pd.DataFrame({"guild": ["Wandering Lanterns"], "other": "Unbreakables", "players": 3})
    words = " ".join(label.text for label in flows_picture("", flows).narrow.labels)
    assert words == "From To 3 · Wandering Lanterns 3 · Unbreakables"
