"""guildgraph's own Cypher. Each file holds one topic, and `//: name` starts a statement."""

import re
from functools import cache
from pathlib import Path


def statement(name: str) -> str:
    """The text of `topic.name`."""
    topic, _, title = name.partition(".")
    return statements(topic)[title]


@cache
def statements(topic: str) -> dict[str, str]:
    text = Path(__file__).with_name(f"{topic}.cypher").read_text(encoding="utf-8")
    _, *parts = re.split(r"^//: (\w+)\n", text, flags=re.MULTILINE)
    return dict(zip(parts[::2], map(str.strip, parts[1::2]), strict=True))
