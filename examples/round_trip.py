"""From a pandas frame into Neo4j, out to NetworkX, and back again as a node property.

Run it with `python examples/round_trip.py`. It uses a world of its own, and drops it at the end.
"""

from itertools import combinations
from uuid import uuid4

import networkx as nx
import pandas as pd

import guildgraph.api as gg

world = f"example-{uuid4().hex[:8]}"

# Invented data: two circles of friends, and one message between them.
circles = [["ash", "birch", "cedar", "elm"], ["oak", "pine", "rowan", "yew"]]
pairs = [pair for circle in circles for pair in combinations(circle, 2)] + [("elm", "oak")]
messages = pd.DataFrame(pairs, columns=["source", "target"]).assign(time="2024-01-01T20:00:00Z")
gg.load_interactions(messages, activity="messages", world=world)
gg.load_roster(pd.DataFrame({"player": ["ash", "yew"], "guild": ["North", "South"]}), world=world)

gg.detect(world=world, window="all")
gg.predict(world=world)

# Any measure of NetworkX can go back as a property.
graph = gg.graph(world=world, activities="messages")
betweenness = pd.Series(nx.betweenness_centrality(graph), name="betweenness").round(2)
gg.load_players(betweenness.rename_axis("player").reset_index(), world=world)

players = gg.query(
    """
    MATCH (p:Player {world: $world})
    RETURN p.id AS player, p.community_messages AS community, p.predicted_guild AS guild,
           p.betweenness AS betweenness
    ORDER BY player
    """,
    world=world,
)
print(players.to_string(index=False))
gg.drop_world(world)
