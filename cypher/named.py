"""The named queries in `queries/`, which users run with `query` or paste into Browser."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from numbers import Real
from pathlib import Path
from typing import Any

from ..model.errors import UsageError
from ..model.roles import Columns, columns
from ..model.time import iso, parse_moment

OPTIONAL = ("activity", "at", "from", "to")
"""Parameters that every query takes as null: all activities, the latest state, the whole period."""

_IDS = {"world", "activity", "guild", "other", "player"}


@dataclass(frozen=True)
class NamedQuery:
    name: str
    text: str

    @property
    def question(self) -> str:
        """The comment on the first line."""
        return self.text.partition("\n")[0].removeprefix("//").strip()

    @property
    def needs(self) -> str | None:
        """The command that stores what it reads, as a comment names it."""
        match = re.search(r"^// Needs `(.+?)`", self.text, re.MULTILINE)
        return match[1] if match else None

    @property
    def parameters(self) -> list[str]:
        """Those it uses besides `$world`, the required ones first."""
        used = set(re.findall(r"\$(\w+)", self.text)) - {"world"}
        return sorted(used, key=lambda name: (name in OPTIONAL, name))

    @property
    def usage(self) -> str:
        return " ".join(f"[{name}]" if name in OPTIONAL else name for name in self.parameters)

    def bind(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """A value for every parameter. A misspelt one would silently widen the answer."""
        if unknown := sorted(given.keys() - {"world", *self.parameters}):
            takes = f"Its parameters are: {self.usage}." if self.usage else "It has none."
            raise UsageError(f"Query {self.name} has no parameter {unknown[0]!r}. {takes}")
        for name in self.parameters:
            if name not in OPTIONAL and name not in given:
                raise UsageError(f"Query {self.name} needs --param {name}=VALUE.")
        values = dict.fromkeys(self.parameters) | dict(given)
        for name in ("at", "from", "to"):
            if (moment := values.get(name)) is not None:
                values[name] = iso(parse_moment(moment, f"--param {name}"))
        for name in values.keys() & _IDS:
            # A number equals no id, since those are text. pandas gives 103.0 beside a null.
            if isinstance(values[name], Real):
                values[name] = str(values[name]).removesuffix(".0")
        return values


def roles_in(text: str) -> Columns:
    """Those of its columns of text, from a comment such as `// Roles: guild=guild,other`."""
    pairs = "".join(re.findall(r"^// Roles: (.*)", text, re.MULTILINE)).split()
    return columns(**dict(pair.replace(",", " ").split("=") for pair in pairs))


@cache
def named_queries() -> dict[str, NamedQuery]:
    paths = sorted(Path(__file__).with_name("queries").glob("*.cypher"))
    return {path.stem: NamedQuery(path.stem, path.read_text(encoding="utf-8")) for path in paths}
