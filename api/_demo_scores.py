"""The demo's questions about guilds and players, scored against what was planted."""

from collections.abc import Mapping

import pandas as pd

from ..loaders.simulate.events import EventfulWorld
from ..model.headlines import headline
from ..model.results import Result
from ..model.words import percent


def scores(planted: EventfulWorld, results: Mapping[str, Result], known: int) -> list[str]:
    """A sentence for each question of which the world is large enough to hold an answer."""
    findings = []
    if "prediction" in results:
        hidden = results["prediction"]["prediction"].query("not known").set_index("player")["guild"]
        guessed, true = hidden.align(planted.guilds(), join="inner")
        findings.append(
            f"Told {known} members of each guild, prediction named the planted guild of "
            f"{(guessed == true).sum():,} of the other {len(true):,} members."
        )
    if "leavers" in results:
        findings += results["leavers"]["summary"]["summary"].tolist()
    if len(planted.relations):
        found = results["relations"]["relations"]
        either_way = found[found["relation"] != "farming"].rename(
            columns={"guild": "other", "other": "guild"}
        )
        both = pd.concat([found, either_way])
        findings.append(_score("relations", planted.relations, both, "relation"))
        findings.append(_score("moves", planted.moves, results["moves"]["moves"], "event"))
        top = results["leaders"]["leaders"].query("rank == 1")
        findings.append(_score("leaders", planted.leaders[["guild", "player"]], top))
    if len(planted.feeders):
        top = results["feeders"]["feeders"].head(len(planted.feeders))
        findings.append(_score("feeders", planted.feeders, top))
    if len(planted.newcomers):
        arrived = results["newcomers"]
        stayed = arrived["by_company"].set_index("company")["share"]
        finding = _score("newcomers", planted.newcomers[["player"]], arrived["players"])
        if {"nobody", "contacts"} <= set(stayed.index):
            finding += (
                f" Of those who found contacts {percent(stayed['contacts'])} stayed, and of those "
                f"who found nobody {percent(stayed['nobody'])}."
            )
        findings.append(finding)
    return list(filter(None, findings))


def _score(what: str, planted: pd.DataFrame, found: pd.DataFrame, kind: str | None = None) -> str:
    if planted.empty:
        return ""
    right = planted.astype(object).merge(found[planted.columns].astype(object).drop_duplicates())
    text = f"`analyze {what}` found {len(right)} of the {len(planted)} planted {what}."
    if kind and len(right):
        first = right.merge(found.astype(object)).iloc[0]
        text += (
            f" {headline(first[kind], first['guild'], first['other'], first.get('players', 0))}."
        )
    return text
