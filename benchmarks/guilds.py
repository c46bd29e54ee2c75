"""The questions about guilds and players, checked against what the traces show later."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

import guildgraph.api as gg
from guildgraph.analytics.guilds.leaders import find_leaders
from guildgraph.analytics.network.adjacency import owners
from guildgraph.analytics.network.network import Network
from guildgraph.engine.reading.dataset import RECENT, dataset
from guildgraph.model.time import DAY, WEEK, Period

from . import travian
from .worlds import scratch_worlds


def relations() -> pd.DataFrame:
    """Of one week's foes and partners, the share that lean the same way in the next."""
    with dataset(world := travian.world()) as data:
        memberships, rows = data.memberships, []
        for last in (7, 14, 16):
            found = gg.relations(world=world, store=False, **travian.days(last - 6, last))
            rows += leaning(found, memberships, last)
    return pd.DataFrame(rows)


def leaning(found: pd.DataFrame, memberships: pd.DataFrame, last: int) -> Iterator[dict]:
    """By raw attacks against messages, with each player in the alliance they had on day `last`."""
    end, counts = travian.day_end(last), {}
    guild = _guilds_before(memberships, end).to_dict()
    for activity in travian.ACTIVITIES:
        rows = travian.interactions(activity)
        rows = rows[rows.time.between(end, end + WEEK - 1)]
        ends = zip(*(map(guild.get, rows[x].tolist()) for x in ("source", "target")), strict=True)
        between = Counter(map(frozenset, ends))
        pairs = zip(found.guild, found.other, strict=True)
        counts[activity] = np.array([between[frozenset(pair)] for pair in pairs])
    lean, partners = counts["messages"] - counts["attacks"], found.relation == "partners"
    silent = counts["messages"] + counts["attacks"] == 0
    for kind, chosen, way in (("foes", ~partners, -1), ("partners", partners, 1)):
        yield {
            "days": f"{last - 6}-{last}",
            "kind": kind,
            "pairs": chosen.sum(),
            "same_way": (way * lean > 0)[chosen].mean(),
            "with_trades": (way * (lean + counts["trades"]) > 0)[chosen].mean(),
            "silent": silent[chosen].mean(),
        }


def moves() -> pd.DataFrame:
    with dataset(world := travian.world()) as data:
        return large_days(gg.moves(world=world, store=False), data.memberships)


def large_days(found: pd.DataFrame, memberships: pd.DataFrame) -> pd.DataFrame:
    """Each day on which the roster files show ten or more going one way, and its row in `moves`.

    Of the stored memberships, only the question of which line is which alliance is used.
    """
    rows = []
    for days in pairwise(range(1, travian.DAYS + 1)):
        before, after = map(travian.alliances, days)
        old, new = (_guilds_before(memberships, travian.day_end(day)) for day in days)
        both = pd.DataFrame({"line": before, "next": after, "guild": old, "other": new}).dropna()
        today = found[found["at"] == pd.Timestamp(travian.day_end(days[0]), unit="s", tz="UTC")]
        for (line, _), went in both[both.guild != both.other].groupby(["line", "next"]):
            if len(went) >= 10:
                named = today[today.members.map(set(went.index).issubset).astype(bool)]
                row = named[["event", "players", "guild_size", "stayed"]].to_dict("records")
                roster = {"day": days[1], "went": len(went), "of": (before == line).sum()}
                rows.append(roster | (row[0] if row else {"event": "MISSED"}))
    return pd.DataFrame(rows)


def leaders() -> pd.DataFrame:
    """Who follows a leader who leaves, and who follows another leaver with as many contacts."""
    with dataset(travian.world()) as data:
        network = data.network(with_hostile=False)
        return following(leavers(network, data.memberships, data.period))


def leavers(network: Network, memberships: pd.DataFrame, data: Period) -> pd.DataFrame:
    """Each departure, with the leaver's rank and contacts from the days before it alone."""
    spells = memberships.sort_values(["player", "start"])
    following = spells.groupby("player")[["guild", "start"]].shift(-1)
    spells = spells.assign(other=following.guild.where(following.start - spells.end <= WEEK))
    spells, rows = spells[spells.other != spells.guild], []
    for origin in range(data.start + 3 * DAY, data.end - WEEK, DAY):
        held = spells[(spells.start < origin) & (spells.end >= origin)]
        if not (held.end < origin + DAY).any():
            continue
        past = [layer.during(Period(origin - RECENT, origin)) for layer in network.together]
        guilds = _guilds_before(memberships, origin).reindex(network.players)
        then = replace(network, guilds=guilds).with_layers(past)
        rank = find_leaders(then, top=3).set_index("player")["rank"]
        one, codes = owners(then.whole.graph), then.guild_codes
        inside = codes[one] == codes[then.whole.graph.indices]
        contacts = pd.Series(np.bincount(one, inside, len(codes)), then.players)
        for x in held[held.end < origin + DAY].itertuples():
            mates = held[(held.guild == x.guild) & (held.player != x.player)]
            gone = mates[mates.end.between(x.end, x.end + WEEK)]
            counts = len(gone), len(gone) / max(len(mates), 1), (gone.other == x.other).sum()
            rows.append((rank.get(x.player, 0), contacts[x.player], *counts))
    return pd.DataFrame(rows, columns=["rank", "contacts", "left", "share_left", "joined_them"])


def following(leavers: pd.DataFrame) -> pd.DataFrame:
    """Each first-ranked leaver against the unranked leavers nearest in guild contacts."""
    top, others = leavers[leavers["rank"] == 1], leavers[leavers["rank"] == 0]
    others = others[others.contacts > 0]
    gaps = (abs(others.contacts - contacts) for contacts in top.contacts)
    matched = pd.DataFrame([others[gap == gap.min()].mean() for gap in gaps], top.index)
    error = 1.96 * (top - matched).sem()
    rows = {"leader": top.mean(), "as many contacts": matched.mean(), "95% margin": error}
    found = pd.DataFrame(rows).T.drop(columns="rank").assign(leaders=len(top))
    return found.reset_index(names="leaver")


def feeders() -> pd.DataFrame:
    """Twenty simulated feeders among the real trades, for several sizes of their trade."""
    rows = []
    with scratch_worlds() as new_world:
        for seed, trades in enumerate([(5, 15), (10, 40), (30, 100)]):
            mixed, planted = with_feeders(trades, seed)
            gg.load_interactions(mixed, activity="trades", world=(world := new_world()))
            alone = gg.feeders(world=world)
            travian.load(world, "messages")
            found = {"trades alone": alone, "with messages and alliances": gg.feeders(world=world)}
            top = {name: x.player.head(100).isin(planted).sum() for name, x in found.items()}
            rows.append({"trades": trades, **top})
    return pd.DataFrame(rows)


def with_feeders(trades: tuple[int, int], seed: int) -> tuple[pd.DataFrame, list[str]]:
    """Each gives 70% to 90% to one real trader and the rest to others, and gets a tenth back."""
    real, random = travian.interactions("trades"), np.random.default_rng(seed)
    traders, parts = real.target.unique().tolist(), []
    planted = [f"simulated-{number}" for number in range(20)]
    for feeder in planted:
        count = random.integers(*trades)
        main = min(count - 1, round(count * random.uniform(0.7, 0.9)))
        recipient, *rest = random.choice(traders, 1 + count - main + count // 10).tolist()
        pairs = [(feeder, x) for x in [recipient] * main + rest[: count - main]]
        pairs += [(x, feeder) for x in rest[count - main :]]
        times = random.integers(real.time.min(), real.time.max(), len(pairs))
        parts.append(pd.DataFrame(pairs, columns=["source", "target"]).assign(time=times))
    return pd.concat([real, *parts], ignore_index=True), planted


def _guilds_before(memberships: pd.DataFrame, moment: int) -> "pd.Series[str]":
    held = memberships[(memberships.start < moment) & (memberships.end >= moment)]
    return held.set_index("player").guild
