"""Merging fragments into communities, level by level as in the Louvain method."""

from typing import NamedTuple

import numpy as np

from ...model.ties import Ties
from ..compiled import Int32s, Int64s, distinct
from .voting import LabelState, totals


class Merged(NamedTuple):
    community: Int32s
    """Of each node, numbered from 0."""
    inside: int
    """The votes inside all the communities."""
    volumes: Int64s
    converged: bool


def merge(
    graph: LabelState, nodes: Int32s, labels: Int32s, chance: float, share: float = 0.0
) -> Merged:
    """Let the nodes of each label move as one, while that raises modularity.

    A part joins a merger only if `share` of its votes within the merger go to the other parts.
    """
    fragment = _compact(labels)
    fragments, inside = graph.contract(nodes, fragment)
    # A fragment with most of its votes inside it cannot reach `share`.
    weak = np.flatnonzero(inside <= (1 - share) * fragments.strength).astype(np.int32)
    community, converged = fragments.label.copy(), True
    if len(weak):
        groups, _ = fragments.contract(weak, np.arange(len(weak), dtype=np.int32))
        root, inside[weak], converged = _merge_levels(groups, inside[weak], chance, share)
        community[weak] = weak[root]
    volumes = totals(community, fragments.strength)
    return Merged(_compact(community)[fragment], int(inside.sum()), volumes, converged)


def _merge_levels(
    groups: LabelState, inside: Int64s, chance: float, share: float
) -> tuple[Int32s, Int64s, bool]:
    """Each fragment's root, the votes inside each root's community, and whether moves converged.

    Parts that miss `share` still go on to the next level with their group, since the fragments of
    a large sparse guild may reach it only when most of them are in.
    """
    ties, converged = groups.ties(), True
    root, group = groups.label.copy(), groups.label.copy()
    while True:
        nodes = groups.label.copy()
        (first_round, *_), ended = groups.propagate(nodes, chance)
        converged &= ended
        if not len(first_round):
            return root, inside, converged
        merged = _compact(groups.label)
        groups, _ = groups.contract(nodes, merged)
        group = merged[group]
        near = ties[group[ties.source] == group[ties.target]]
        links = Ties(root[near.source], root[near.target], near.weight)
        links = _strong_links(links, inside, share)
        parts = distinct(links.source)
        _, first, merger = np.unique(group[parts], return_index=True, return_inverse=True)
        merged_into = np.arange(len(root), dtype=np.int32)
        merged_into[parts] = parts[first][merger]
        np.add.at(inside, links.source, links.weight)
        root, inside = merged_into[root], totals(merged_into, inside)


def _strong_links(links: Ties, inside: Int64s, share: float) -> Ties:
    """The links between parts that reach `share`."""
    links = links[links.source != links.target]
    # The second pass drops parts that reached it only through parts that the first one dropped.
    for _ in range(2):
        outward = np.bincount(links.source, links.weight, len(inside))
        strong = outward >= share * (outward + inside)
        links = links[strong[links.source] & strong[links.target]]
    return links


def _compact(labels: Int32s) -> Int32s:
    """The same groups, numbered from 0 without gaps."""
    used = np.zeros(labels.max() + 1, np.bool_)
    used[labels] = True
    numbers: Int32s = np.cumsum(used, dtype=np.int32) - 1
    return numbers[labels]
