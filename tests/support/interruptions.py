"""Cutting work short between two transactions, as a kill would."""

from itertools import count

import pytest

from guildgraph.cypher.database import Database


def cut_short(work, writes):
    """Run `work`, but let only so many transactions through. Says whether it was cut short."""
    write, begun = Database.write, count()

    def limited(database, transaction):
        if next(begun) >= writes:
            raise KeyboardInterrupt
        return write(database, transaction)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Database, "write", limited)
        try:
            work()
        except KeyboardInterrupt:
            return True
    return False


def cut_short_until_done(work, step=1):
    """Run `work` again and again, letting more through each time. Returns how often it was cut."""
    return next(tries for tries in count() if not cut_short(work, 1 + tries * step))
