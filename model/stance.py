"""Whether an activity ties friends or enemies."""

import re
from typing import Literal

Stance = Literal["friendly", "hostile"]

_HOSTILE = re.compile(
    r"(?<![a-z])(assault|attack|block|duel|enemy|gank|hostile|ignore|insult|kill|murder|pillage"
    r"|plunder|steal|theft|war)(s|es|ed|ing)?(?![a-z])"
)


def suggest_stance(activity: str) -> Stance:
    """A new activity's first stance, from the words of its name, as in `attacks` or `PvpKill`."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", activity).lower()
    return "hostile" if _HOSTILE.search(words) else "friendly"
