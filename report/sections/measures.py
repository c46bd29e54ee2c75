"""The measures of Pang and Chen's section 5, for readers who know them."""

import pandas as pd

from ..blocks import Block, Section, Text, note
from ..tables import ACTIVITY, PLAYERS, Column, Table

NAME, TITLE = "measures", "For researchers: the network measures"

_SHAPE = {
    "activity": ACTIVITY,
    "players": PLAYERS,
    "ties": Column("Ties", "count"),
    "components": Column("Separate pieces", "count"),
    "largest_component": Column("Largest piece", "count"),
    "mean_path": Column("Mean path", "hundredths"),
    "clustering": Column("Clustering", "hundredths"),
    "communities": Column("Communities", "count"),
    "modularity": Column("Modularity", "hundredths"),
}
_FIT = {
    "activity": ACTIVITY,
    "guild_coefficient": Column("Coefficient", "hundredths"),
    "guild_coefficient_shuffled": Column("By chance", "hundredths"),
}
_OVERLAP = {
    "pair": Column("Activities"),
    "maximum": Column("Greatest", "percent"),
    "mean": Column("Mean", "small percent"),
}


def measures(layers: pd.DataFrame, overlaps: pd.DataFrame | None) -> Section:
    blocks: list[Block] = [
        Text('These follow Pang and Chen, "Community Analysis of Social Network in MMOG", 2010.'),
        Table("shape", "The networks in figures", layers, _SHAPE, None),
        note(
            "Mean path is the number of steps between two players of the largest piece. Clustering "
            "is the chance that two of a player's contacts also play together. Modularity is how "
            "distinct the communities are: below about 0.3, their borders mean little.",
            "analyze layers",
        ),
    ]
    if len(fitted := layers.dropna(subset="guild_coefficient")):
        blocks += [
            Table("coefficient", "Guild organisation", fitted, _FIT, None),
            note(
                "The coefficient is the largest guild's share of a community divided by its number "
                "of guilds, averaged over communities. It is strict: one guest halves it."
            ),
        ]
    if overlaps is not None:
        pairs = overlaps.drop_duplicates(["activity", "other_activity"])
        pairs = pairs.assign(pair=pairs["activity"] + " and " + pairs["other_activity"])
        blocks += [
            Table("jaccard", "Overlap over all pairs of communities", pairs, _OVERLAP, None),
            note("Overlap is the Jaccard index.", "analyze overlap"),
        ]
    return Section(NAME, TITLE, blocks)
