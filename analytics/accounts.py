"""Characters that share an account."""

import numpy as np
import pandas as pd

from .compiled import Flags, Int64s


def account_numbers(players: "pd.Index[str]", accounts: "pd.Series[str] | None") -> Int64s:
    """Each player's account as a number. One without an account has a number of their own."""
    own = np.arange(len(players))
    if accounts is None:
        return own
    shared, distinct = pd.factorize(accounts.reindex(players))
    return pd.factorize(np.where(shared < 0, len(distinct) + own, shared))[0]


def with_accounts(played: Flags, account: Int64s) -> Flags:
    """Where any character of each player's account played. Players are the first axis."""
    found = np.zeros_like(played)
    rows, *rest = np.nonzero(played)
    found[account[rows], *rest] = True
    return found[account]
