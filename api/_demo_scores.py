"""The demo's questions about guilds and players, scored against what was planted."""

import pandas as pd

from ..loaders.simulate.events import EventfulWorld
from ..model.headlines import HEADLINES
from ..model.words import percent
from ._guilds import feeders, leaders, moves, newcomers, relations


def guild_findings(planted: EventfulWorld, world: str) -> list[str]:
    """A sentence for each question of which the world is large enough to hold an answer."""
    findings = []
    if len(planted.relations):
        found = relations(world=world)
        either_way = found[found["relation"] != "farming"].rename(
            columns={"guild": "other", "other": "guild"}
        )
        both = pd.concat([found, either_way])
        findings.append(_score("relations", planted.relations, both, "relation"))
        findings.append(_score("moves", planted.moves, moves(world=world), "event"))
        top = leaders(world=world).query("rank == 1")
        findings.append(_score("leaders", planted.leaders[["guild", "player"]], top))
    if len(planted.feeders):
        top = feeders(world=world).head(len(planted.feeders))
        findings.append(_score("feeders", planted.feeders, top))
    if len(planted.newcomers):
        arrived = newcomers(world=world)
        stayed = arrived.by_company.set_index("company")["share"]
        finding = _score("newcomers", planted.newcomers[["player"]], arrived.players)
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
        first = right.iloc[0]
        text += f" {HEADLINES[first[kind]].format(first['guild'], first['other'])}."
    return text
