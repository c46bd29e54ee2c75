"""Keeping users' own properties, labels and relationships on communities that are found again.

An id may come to mean other players when windows are redone. So such a node is set aside, and the
new community that starts with mostly the same players takes it over.
"""

import logging

import pandas as pd

from .columns import Columns
from .jobs import Job

log = logging.getLogger("guildgraph")


class AnnotatedCommunities:
    def __init__(self, job: Job, activity: str) -> None:
        self._job = job
        self._activity = activity
        self._founders: dict[str, set[str]] = {}
        """Of each node that is set aside, all as element ids."""

    def set_aside(self, born_after: int) -> None:
        self._job.run("annotated.set_aside", activity=self._activity, reached=born_after)
        records = self._job.read("annotated.waiting", activity=self._activity)
        self._founders = {node: set(players) for node, players in records}

    def hand_over(self, stays: Columns) -> None:
        """To be queued before these new stays are."""
        if not self._founders:
            return
        rows = pd.DataFrame(stays)
        rows = rows[rows["start"] == rows.groupby("community")["start"].transform("min")]
        sizes = rows["community"].value_counts()
        for node, founders in self._founders.items():
            shared = rows[rows["player"].isin(founders)].groupby(["community", "start"]).size()
            for community, start, count in shared.nlargest(1).reset_index().to_numpy().tolist():
                if 2 * count >= len(founders) + sizes[community] - count:
                    found = {"community": community, "start": start}
                    self._job.run_later(
                        "annotated.hand_over", activity=self._activity, node=node, **found
                    )

    def delete_the_rest(self) -> None:
        if self._founders and (
            lost := self._job.run("annotated.delete", activity=self._activity)[0]["lost"]
        ):
            log.warning(
                "%d community(s) of %r that carried data of your own were not found again.",
                lost,
                self._activity,
            )
