"""The explorer's addresses. Names go in the query, where any character is safe."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from urllib.parse import urlencode

from ..report.blocks import Link
from ..report.tables import Table


@dataclass(frozen=True)
class Site:
    """The addresses that one page links to."""

    page: str
    asked: Mapping[str, str]
    one_table: bool = False

    @property
    def scope(self) -> dict[str, str]:
        """What carries over from page to page."""
        return self._only("world", "from", "to", "token")

    @property
    def worlds(self) -> str:
        return _address("worlds", self._only("token"))

    @property
    def home(self) -> str:
        return _address("world", self.scope)

    def address(self, link: Link) -> str:
        if link.page == "world":
            return _address("world", {"world": link.id} | self._only("token"))
        activity = {} if link.activity is None else {"activity": link.activity}
        return _address(link.page, self.scope | activity | {"id": link.id})

    def table_links(self, table: Table) -> Iterator[tuple[str, str]]:
        asked = {name: value for name, value in self.asked.items() if name != "rows"}
        path, total = f"{self.page}/{table.name}", len(table.rows)
        if self.one_table:
            for words, way in (("Earlier rows", -1), ("Later rows", 1)):
                if 0 <= (row := table.first + way * (table.limit or total)) < total:
                    yield words, _address(path, asked | {"rows": str(row)})
            yield "Back to the page", _address(self.page, asked)
        elif len(table.shown) < total:
            yield "Show all", _address(path, asked)
        yield "CSV", _address(f"{path}.csv", asked)

    def _only(self, *names: str) -> dict[str, str]:
        return {name: self.asked[name] for name in names if name in self.asked}


def _address(path: str, query: Mapping[str, str]) -> str:
    return f"/{path}?{urlencode(query)}"
