"""Whether an activity ties friends or enemies."""

import re
from typing import Literal, get_args

from .errors import UsageError

Stance = Literal["friendly", "hostile"]

_HOSTILE = re.compile(
    r"(?<![a-z])(assault|attack|block|duel|enemy|gank|hostile|ignore|insult|kill|murder|pillage"
    r"|plunder|steal|theft|war)(s|es|ed|ing)?(?![a-z])"
)


def suggest_stance(activity: str) -> Stance:
    """A new activity's first stance, from the words of its name, as in `attacks` or `PvpKill`."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", activity).lower()
    return "hostile" if _HOSTILE.search(words) else "friendly"


def check_stance(stance: str) -> None:
    if stance not in get_args(Stance):
        raise UsageError(f"--stance must be friendly or hostile, not {stance!r}.")
