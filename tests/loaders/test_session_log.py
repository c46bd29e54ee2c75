import pandas as pd
import pytest

from guildgraph.loaders.session_log import check_group_sizes, derive_logged
from guildgraph.model import limits
from guildgraph.model.errors import LimitError
from guildgraph.model.tables import SESSION_LOG, table
from guildgraph.model.time import HOUR
from support.traces import EVENING, team


def sessions(*rows):
    """Each session's id and stays, from and to hours after 18:00."""
    log = pd.DataFrame(rows, columns=["session", "activity", "player", "start", "end"])
    log[["start", "end"]] = EVENING + log[["start", "end"]] * HOUR
    played = derive_logged(table(SESSION_LOG, dict(log)))
    played[["start", "end"]] = (played[["start", "end"]] - EVENING) // HOUR
    return [
        (stays["session"].iloc[0], *zip(stays["player"], stays["start"], stays["end"], strict=True))
        for _, stays in played.groupby("run")
    ]


def test_an_id_names_one_session_across_a_break_and_midnight():
    assert sessions(("007", "raid", "ann", 3, 5), ("007", "raid", "bob", 6, 8)) == [
        ("007", ("ann", 3, 5), ("bob", 6, 8))
    ]


def test_an_id_used_again_after_hours_or_in_another_activity_is_a_new_session():
    rows = [("1", "raid", "ann", 0, 2), ("1", "raid", "bob", 24, 26), ("1", "party", "cy", 0, 2)]
    assert len(sessions(*rows)) == 3


def test_a_players_overlapping_rows_become_one_and_a_return_stays_apart():
    rows = [("1", "raid", "ann", *hours) for hours in [(0, 3), (1, 2), (3, 4), (5, 6)]]
    assert sessions(*rows) == [("1", ("ann", 0, 4), ("ann", 5, 6))]


def test_no_rows_give_no_sessions():
    assert sessions() == []


def test_too_many_players_are_refused_only_if_they_are_one_session():
    players = team("p", limits.GROUP_SIZE + 1)
    columns = {"session": "1", "player": players, "activity": "raid", "start": 0, "end": HOUR}
    crowd = table(SESSION_LOG, columns)
    check_group_sizes(crowd.assign(activity=["party"] + ["raid"] * limits.GROUP_SIZE))
    with pytest.raises(LimitError, match=r"'1'.*1,001 players"):
        check_group_sizes(crowd)
