"""Every figure of Pang and Chen's section 5 beside ours, on two World of Warcraft traces.

The traces have no levels, so the core is filtered by time online and guild size alone.
"""

import pandas as pd

import guildgraph.api as gg

from .worlds import wowah_world

TRACES = ("2006-04", "2008-04")
METHODS = ("propagation", "pang-chen")
ACTIVITIES = ("raid", "party", "battleground")  # the paper's three; arenas came later

PAPER = {
    "mean path": 3.097,
    "clustering": 0.553,
    "players, 1 activity": 879,
    "players, 2 activities": 510,
    "players, 3 activities": 338,
    "players, 2 or more": 848,
    "minutes, 1 activity": 223_370,
    "minutes, 2 activities": 209_570,
    "minutes, 3 activities": 202_950,
    "minutes in total, 2 or more against 1": 1.85,
    "minutes a player, 2 or more against 1": (209_570 + 202_950) / 848 / (223_370 / 879),
    "raid and battleground overlap, maximum": 0.182,
    "raid and battleground overlap, mean": 0.022,
    "clustering of a battleground community": 0.581,
    "guild coefficient, raid": 1.0,
    "guild coefficient, party": 0.536,
    "guild coefficient, battleground": 0.376,
}


def run() -> pd.DataFrame:
    ours = {}
    for trace in TRACES:
        everyone = _whole_network(world := wowah_world(trace))
        ours |= {f"{trace} {method}": everyone | _core(world, method) for method in METHODS}
    table = pd.DataFrame(ours)
    table.insert(0, "paper", pd.Series(PAPER))
    return table.rename_axis("figure").reset_index()


def _whole_network(world: str) -> dict[str, float]:
    scope = {"world": world, "activities": ACTIVITIES, "min_minutes": 30}
    whole = gg.layers(**scope).iloc[-1]
    time = gg.engagement(**scope).set_index("activities")
    one, several = time.loc[1], time.loc[2:].sum()
    counts = {1: "1 activity", 2: "2 activities", 3: "3 activities"}
    total = several["minutes"] / one["minutes"]
    return {
        "mean path": whole["mean_path"],
        "clustering": whole["clustering"],
        **{f"players, {name}": time.loc[count, "players"] for count, name in counts.items()},
        "players, 2 or more": several["players"],
        **{f"minutes, {name}": time.loc[count, "minutes"] for count, name in counts.items()},
        "minutes in total, 2 or more against 1": total,
        "minutes a player, 2 or more against 1": total * one["players"] / several["players"],
    }


def _core(world: str, method: str) -> dict[str, float]:
    scope = {
        "world": world,
        "activities": ACTIVITIES,
        "min_minutes": 240,
        "top_guilds": 5,
        "method": method,
    }
    layers = gg.layers(**scope).set_index("activity")
    communities = gg.layers(by_community=True, **scope).set_index(["activity", "community"])
    pairs = gg.overlap(top=1, **scope).set_index(["activity", "other_activity"])
    overlap = pairs.loc["raid", "battleground"]
    impact = gg.bridges(**scope).impact.set_index("removed")
    connected = impact["largest_component"] / impact["players"]
    by_activity = {
        "guild coefficient": "guild_coefficient",
        "guild coefficient, shuffled": "guild_coefficient_shuffled",
        "in the main guild": "main_guild_share",
        "in the main guild, shuffled": "main_guild_share_shuffled",
        "modularity": "modularity",
    }
    return {
        "raid and battleground overlap, maximum": overlap["maximum"],
        "raid and battleground overlap, mean": overlap["mean"],
        "clustering of a battleground community": communities["clustering"]["battleground", 1],
        **{
            f"{name}, {activity}": layers.loc[activity, column]
            for name, column in by_activity.items()
            for activity in ACTIVITIES
        },
        "core players": layers.loc["all", "players"],
        "connected, without bridges": connected["bridges"],
        "connected, without as many at random": connected["random"],
    }
