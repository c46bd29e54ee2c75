"""The routes. Each page is one call that reads and one that lays out."""

import io
import re
from collections.abc import Callable, Mapping

import flask
from werkzeug import Response
from werkzeug.exceptions import HTTPException

from ..api.explorer import Explorer
from ..engine.reading.weeks import EmptyPeriodError
from ..model.cells import write_csv
from ..model.errors import BusyError, GuildgraphError, UsageError
from ..model.time import Period
from ..report.commands import Options
from ..report.explorer import profiles, worlds
from ..report.explorer.page import Page, empty_period, failure, refusal
from ..report.page import TEMPLATES, render
from .addresses import Site
from .guard import guard

_PARAMETERS = ("world", "from", "to", "activity", "id", "q", "sort", "filter", "rows", "token")


class _Query(dict[str, str]):
    """The request's query. An empty field of a form counts as left out."""

    def __init__(self) -> None:
        super().__init__(
            (name, flask.request.args[name]) for name in _PARAMETERS if flask.request.args.get(name)
        )

    def __missing__(self, name: str) -> str:
        raise UsageError(f"The address lacks {name}=...")

    @property
    def period(self) -> Period:
        return Period.parse(self.get("from"), self.get("to"))

    def number(self, name: str) -> int:
        if not re.fullmatch(r"[0-9]{1,15}", self[name]):
            raise UsageError(f"{name} must be a whole number, not {self[name]!r}.")
        return int(self[name])


_PAGES: Mapping[str, Callable[[Explorer, _Query], Page]] = {
    "worlds": lambda read, _: worlds.worlds(read.worlds()),
    "world": lambda read, x: worlds.world(x["world"], read.world(x["world"], x.period)),
    "search": lambda read, x: worlds.search(x["q"], read.search(x["world"], x["q"].strip())),
    "guild": lambda read, x: profiles.guild(read.profile(x["world"], x.period, "guild", x["id"])),
    "player": lambda read, x: profiles.player(
        read.profile(x["world"], x.period, "player", x["id"])
    ),
    "team": lambda read, x: profiles.team(read.team(x["world"], x.period, x.number("id"))),
    "community": lambda read, x: profiles.community(
        read.community(x["world"], x.period, x["activity"], x.number("id"))
    ),
}


def create_app(explorer: Explorer, token: str, first_world: str | None = None) -> flask.Flask:
    app = flask.Flask(__name__, static_folder=None)
    guard(app, token)
    any_page = f"<any({', '.join(_PAGES)}):name>"

    def reply(page: Page, site: Site, status: int = 200, period: Period | None = None) -> Response:
        options = Options(site.asked.get("world"), period or Period(), 0, explorer.pseudonyms)
        html = render("explorer.html", page=page, site=site, options=options)
        waiting = {"Retry-After": "1", "Pending": str(page.pending)}
        return Response(html, status, waiting if page.pending else {}, "text/html")

    @app.get("/")
    def first() -> Response:
        asked = _Query()
        if first_world is not None:
            asked.setdefault("world", first_world)
        return show("world" if "world" in asked else "worlds", asked=asked)

    @app.get(f"/{any_page}")
    @app.get(f"/{any_page}/<table>")
    def show(name: str, table: str | None = None, asked: _Query | None = None) -> Response:
        asked = asked or _Query()
        page = _PAGES[name](explorer, asked)
        if table is None:
            return reply(page, Site(name, asked), period=asked.period)
        found = page.table(table.removesuffix(".csv"))
        if found is None and page.pending:
            raise BusyError("This table is still being worked out.")
        if found is None:
            flask.abort(404)
        found = found.filtered(asked["filter"]) if "filter" in asked else found
        found = found.sorted(asked["sort"]) if "sort" in asked else found
        if table == found.name:
            one = page.only(found, asked.number("rows") if "rows" in asked else 0)
            return reply(one, Site(name, asked, one_table=True), period=asked.period)
        write_csv(found.rows, text := io.StringIO())
        download = {"Content-Disposition": f"attachment; filename={name}-{table}"}
        return Response(text.getvalue(), headers=download, mimetype="text/csv")

    @app.get("/<any('style.css', 'explorer.js'):name>")
    def file(name: str) -> Response:
        return flask.send_from_directory(TEMPLATES, name)

    @app.errorhandler(GuildgraphError)
    def error_page(error: GuildgraphError) -> Response:
        page, status = failure(error)
        return reply(page, Site("", _Query()), status)

    @app.errorhandler(EmptyPeriodError)
    def empty_period_page(error: EmptyPeriodError) -> Response:
        return reply(empty_period(error, error.nearest), Site("", _Query()), 404)

    @app.errorhandler(HTTPException)
    def http_error_page(error: HTTPException) -> Response:
        site = Site("", {} if error.code == 403 else _Query())
        return reply(refusal(error.name, str(error.description)), site, error.code or 500)

    return app
