"""The explorer's addresses. Names go in the query, where any character is safe."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import urlencode

from ..model.time import Period, iso
from ..report.blocks import Link
from ..report.tables import Table


@dataclass(frozen=True)
class Site:
    """The addresses that one page links to."""

    page: str
    asked: Mapping[str, str]
    one_table: bool = False

    @cached_property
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

    def without(self, *names: str) -> dict[str, str]:
        return {name: value for name, value in self.asked.items() if name not in names}

    def during(self, period: Period) -> str:
        """This page or table for another period."""
        times = {} if period == Period() else {"from": iso(period.start), "to": iso(period.end)}
        return f"?{urlencode(self.without('from', 'to', 'rows') | times)}"

    def order(self, column: str) -> str | None:
        return {column: "ascending", f"-{column}": "descending"}.get(self.asked.get("sort", ""))

    def sorting(self, table: Table, column: str) -> str:
        """Words rise and numbers fall, unless the table is sorted so already."""
        usual, other = column, f"-{column}"
        if table.columns[column].style != "name":
            usual, other = other, usual
        key = other if self.asked.get("sort") == usual else usual
        return _address(f"{self.page}/{table.name}", self.without("rows") | {"sort": key})

    def table_links(self, table: Table) -> Iterator[tuple[str, str]]:
        asked, path, total = self.without("rows"), f"{self.page}/{table.name}", len(table.rows)
        if self.one_table:
            for words, way in (("Earlier rows", -1), ("Later rows", 1)):
                if 0 <= (row := table.first + way * (table.limit or 1)) < total:
                    yield words, _address(path, asked | {"rows": str(row)})
            yield "Back to the page", _address(self.page, self.without("rows", "sort", "filter"))
        elif total > 1:
            yield "Show all" if len(table.shown) < total else "Filter", _address(path, asked)
        yield "CSV", _address(f"{path}.csv", asked)

    def _only(self, *names: str) -> dict[str, str]:
        return {name: self.asked[name] for name in names if name in self.asked}


def _address(path: str, query: Mapping[str, str]) -> str:
    return f"/{path}?{urlencode(query)}"
