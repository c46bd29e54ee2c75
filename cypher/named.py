"""The named queries in `queries/`, which users run with `query` or paste into Browser."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class NamedQuery:
    name: str
    text: str

    @property
    def question(self) -> str:
        """The comment on the first line."""
        return self.text.partition("\n")[0].removeprefix("//").strip()


def named_queries() -> dict[str, NamedQuery]:
    paths = sorted(Path(__file__).with_name("queries").glob("*.cypher"))
    return {path.stem: NamedQuery(path.stem, path.read_text(encoding="utf-8")) for path in paths}
