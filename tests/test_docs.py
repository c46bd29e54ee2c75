"""The manual stays in step with the product."""

import re
import runpy
from pathlib import Path

import pytest
from typer.main import get_command

import guildgraph.api as gg
from guildgraph.cli.main import app
from guildgraph.engine.analyses import analyses_of
from guildgraph.model.roles import Role

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
OTHER_TOOLS = {"--wait"}
# Bookkeeping, and the forecasts' features, which `--dictionary` describes.
UNLISTED_TABLES = {"lineage", "warm_up", "summary", "features", "dictionary"}


def text(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def commands(command=None, path=()):
    command = command or get_command(app)
    yield " ".join(path), command
    for name, child in getattr(command, "commands", {}).items():
        yield from commands(child, (*path, name))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def column_rows():
    """A row for each declared table. One that several commands share is listed once."""
    rows = {}
    for analysis in analyses_of(["compare", "experiment NAME"]).values():
        for table, columns in analysis.tables.items():
            named = {role: " ".join(x for x in columns if columns[x] == role) for role in Role}
            roles = (
                f"`{named[role]}`" + f" ({role})" * (named[role] != role)
                for role in dict.fromkeys(columns.values())
            )
            if table not in UNLISTED_TABLES:
                rows.setdefault(f"{table} | {', '.join(roles)}", []).append(f"`{analysis.command}`")
    return [f"| {', '.join(commands)} | {row} |" for row, commands in rows.items()]


def test_the_listed_columns_are_the_declared_ones():
    listed = text("results.md").partition("| Columns (role) |\n|---|---|---|\n")[2]
    rows = column_rows()
    assert listed.splitlines() == rows, "\n".join(["docs/results.md should end with:", *rows])


def test_each_command_and_call_is_listed_unless_their_names_follow_the_rule():
    leaves = [name for name, command in commands() if not hasattr(command, "commands")]
    calls = {
        name: name.replace(" ", "_") if name.startswith(("load ", "db ")) else name.split()[-1]
        for name in [*leaves, "evaluate"]
    }
    others = {name for name, call in calls.items() if call not in gg.__all__}
    others |= set(gg.__all__) - set(calls.values())
    assert "forecast_leavers" in others
    assert [name for name in others if not re.search(rf"[`.]{name}[`(]", text("python.md"))] == []


def test_the_listed_queries_are_the_named_ones():
    named = gg.named_queries().itertuples(index=False)
    rows = [f"| `{name}` | {parameters} | {question} |" for name, parameters, question in named]
    assert len(rows) > 30
    assert set(re.findall(r"^\| `.*", text("queries.md"), re.MULTILINE)) == set(rows)


def test_each_example_gives_a_command_its_own_flags():
    known = dict(commands())
    sources = [page.read_text(encoding="utf-8") for page in PAGES]
    sources += [command.help or "" for command in known.values()]
    names = "|".join(sorted(filter(None, known), key=len, reverse=True))
    examples = re.findall(rf"(?:`|guildgraph )({names}) ([^`\n]*)", "\n".join(sources))
    assert len(examples) > 100
    for name, rest in examples:
        own = {flag for x in known[name].params for flag in (*x.opts, *x.secondary_opts)}
        assert set(re.findall(r"--[a-z][a-z-]+", rest)) <= own, f"{name} {rest}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_flag_and_link_exists(page):
    content = page.read_text(encoding="utf-8")
    options = [option for _, command in commands() for option in command.params]
    flags = {flag for option in options for flag in (*option.opts, *option.secondary_opts)}
    assert set(re.findall(r"(?<![\w-])--[a-z][a-z-]+", content)) <= flags | OTHER_TOOLS | {"--help"}
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", content):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_example_makes_its_round_trip(server):
    players = runpy.run_path(ROOT / "examples" / "round_trip.py")["players"]
    assert players["guild"].tolist() == ["North"] * 4 + ["South"] * 4
    assert players.groupby("guild")["community"].nunique().tolist() == [1, 1]
    assert players.query("betweenness > 0")["player"].tolist() == ["elm", "oak"]
