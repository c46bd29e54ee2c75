"""Taking players out of a world: forgotten ones, and those whose last rows are gone."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ...cypher import experiments, identity, kept, players, results, saved
from ...cypher.jobs import Job
from ...cypher.kept import Pack
from ...loaders.kinds import KINDS
from ...loaders.memberships import named_after, possible_members
from ...model import progress
from ...model.frames import TEXT
from ...model.identity import Forgotten
from ..reading.kept_rows import KeptRows


def erase_from_packs(job: Job, forgotten: Forgotten) -> None:
    """Rewrite every pack that names a forgotten player, replaced ones too."""
    named = {x for (text,) in job.read("identity.dated_names") for x in possible_members(text)}
    if forgotten.among(pd.Series([*named], dtype=TEXT)).any():
        # Such a guild gets another name, or has got one, and stored results quote the old one.
        results.discard_results(job)
    results.delete_tables(job)

    packs = kept.all_packs(job.database, job.world)
    with progress.task("Erasing kept rows", len(packs)) as advance:
        for pack, rows in KeptRows(job.database, job.world).each(packs):
            kind = KINDS[pack.stream.source]
            if not (left := kind.without(rows, forgotten)).equals(rows):
                new = replace(pack, pending=True).holding(left, kind.covers)
                job.wait(backlog=1)
                job.write_later(*kept.swapping(pack, new or [pack.emptied(left)]))
            advance(1)
        job.wait()


def delete_forgotten(job: Job, forgotten: Forgotten) -> None:
    ids = players.read_nodes(job.database, job.world).index
    players.delete_players(job, ids[forgotten.among(ids)])
    identity.delete_outdated_checkpoints(job)
    experiments.erase_players(job, forgotten)


def delete_unnamed(job: Job, removed: list[Pack], everyone: bool) -> None:
    """Delete the players of removed rows, or of the whole world, whom no kept row names now."""
    rows = KeptRows(job.database, job.world)
    candidates = set(players.read_nodes(job.database, job.world).index if everyone else ())
    for pack, frame in rows.each([] if everyone else removed):
        candidates |= _named(pack, frame)
    candidates = players.without_ties(job, candidates)
    if candidates:
        shown = [pack for pack in kept.all_packs(job.database, job.world) if not pack.hidden_by]
        for pack, frame in rows.each(shown):
            if not (candidates := candidates - _named(pack, frame)):
                break
    if any(pack.load not in pack.hidden_by for pack in removed):
        saved.save_players(job, candidates)
    players.delete_players(job, candidates)


def delete_saved(job: Job, forgotten: Forgotten | None) -> None:
    """Delete the saved properties that name a forgotten player, or all if no row is replaced."""
    if (keys := saved.read_keys(job)).empty:
        return
    packs = kept.all_packs(job.database, job.world)
    gone = np.full(len(keys), all(not p.hidden_by or p.load in p.hidden_by for p in packs))
    if forgotten:
        members = [(named_after(name) or (name, name))[1] for name in keys["other"]]
        for ids in (keys["player"], keys["other"], pd.Series(members)):
            gone |= forgotten.among(ids)
    saved.delete(job, keys[gone])


def _named(pack: Pack, rows: pd.DataFrame) -> set[str]:
    columns = KINDS[pack.stream.source].players
    return {player for column in columns for player in rows[column].unique().tolist()}
