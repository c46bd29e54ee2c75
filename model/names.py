"""What pages call guilds, and how a name is matched with what someone types."""

import re
import unicodedata
from collections.abc import Iterable
from hashlib import sha256

NAMELESS = re.compile(r"(\d{4}-\d\d-\d\d-)(.+)", re.DOTALL)
"""Our id for a guild that came without one: a date, and a member's id."""

_LETTERS = ("bdhjklmrstvz", "aeiou") * 4
"""13 million names, so two of 300 guilds share one in one world of 290."""


def guild_label(guild: str) -> str:
    """`Guild 103` for a number, and a word made from the id for a guild that came without one."""
    if not NAMELESS.fullmatch(guild):
        return guild if any(map(str.isalpha, guild)) else f"Guild {guild}"
    digest = sha256(guild.encode()).digest()
    word = "".join(each[byte % len(each)] for each, byte in zip(_LETTERS, digest, strict=False))
    return f"Guild {word.capitalize()}"


def with_guild_labels(text: str, guilds: Iterable[str] = ()) -> str:
    """A stored sentence as a page has it. `guilds` tell where an id with a space in it ends."""
    known = sorted(filter(NAMELESS.fullmatch, guilds), key=len, reverse=True)
    nameless = "|".join([*map(re.escape, known), r"\d{4}-\d\d-\d\d-[\w-]+"])
    text = re.sub(rf"(?:\b[Gg]uild )?({nameless})", lambda x: guild_label(x[1]), text)
    return re.sub(r"\bguild (?=\d+\b)", "Guild ", text)


def folded(text: str) -> str:
    """Without letter case and accents."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return text.lower() if text.isascii() else re.sub("[\u0300-\u036f]", "", letters)
