"""The public surface of the installed guildgraph, found by using it as users do.

It imports only public names, so it runs on any release. To record one, with that release installed:

    PYTHONPATH=tests python -m support.surface > tests/released/VERSION.json

Then remove what CHANGELOG.md lists as a break, or make its default unknown.

The result maps each part of the surface to its names. A name's value is its default, `REQUIRED`, or
`UNKNOWN` where it has none that can be seen.
"""

import inspect
import io
import itertools
import json
import os
import re
import tempfile
import typing
from contextlib import redirect_stdout
from pathlib import Path
from unittest import mock

import networkx as nx
import pandas as pd
import typer
from typer.main import get_command

import guildgraph.api as gg
from guildgraph.api import ogm
from guildgraph.cli.main import app

REQUIRED, UNKNOWN = "required", "?"

# The manual calls these bookkeeping, or leaves them out of the graph's stable names.
PRIVATE_LABELS = {"World", "Load", "TraceDay", "Result", "WorldKey", "Forgotten"}
PRIVATE_PROPERTIES = {"checkpoint", "modelled", "revision"}

FILES = {
    "presence": "time,player,zone,guild,level,race,class\n"
    + "".join(
        f"2024-01-01T20:{minute}0,{player},Karazhan,G,60,Orc,Mage\n"
        for minute in range(4)
        for player in "abc"
    ),
    "sessions": "session,player,activity,start,end\n"
    + "".join(f"s,{player},arena,2024-01-01T10:00,2024-01-01T11:00\n" for player in "ab"),
    "interactions": "time,source,target\n2024-01-01T12:00,a,b\n",
    "roster": "time,player,guild\n2024-01-02,a,H\n",
    "players": "player,skill\na,1\n",
}

# Each command that prints a table, the call behind it, and the flags that pick from its result.
FORECAST_FLAGS = ["--backtest", "--features"]
TABLES = [
    ("detect", "detect", {}, []),
    ("export communities", "communities", {}, []),
    ("analyze layers", "layers", {}, []),
    ("analyze layers --by-community", "layers", {"by_community": True}, []),
    ("analyze overlap", "overlap", {}, []),
    ("analyze bridges", "bridges", {}, ["--impact"]),
    ("analyze engagement", "engagement", {}, []),
    ("analyze crews", "crews", {}, []),
    ("analyze events", "events", {}, []),
    ("analyze teams", "teams", {}, []),
    ("analyze teams --by-team", "teams", {"by_team": True}, []),
    ("analyze changes", "changes", {}, []),
    ("analyze relations", "relations", {}, []),
    ("analyze moves", "moves", {}, []),
    ("analyze leaders", "leaders", {}, []),
    ("analyze feeders", "feeders", {}, []),
    ("analyze newcomers", "newcomers", {}, ["--by company", "--by guild"]),
    ("activities list", "activities", {}, []),
    ("loads list", "loads", {}, []),
    ("predict", "predict", {}, []),
    ("evaluate", "evaluate", {}, []),
    ("evaluate communities", "evaluate_communities", {}, []),
    ("evaluate communities --by-window", "evaluate_communities", {"by_window": True}, []),
    ("evaluate network", "evaluate_network", {}, []),
    ("forecast leavers", "forecast_leavers", {}, FORECAST_FLAGS),
    ("forecast guilds", "forecast_guilds", {}, FORECAST_FLAGS),
    ("forecast recommend", "recommend_guilds", {}, FORECAST_FLAGS),
]


def names(items):
    return dict.fromkeys(map(str, items), UNKNOWN)


def commands(command=None, path=("guildgraph",)):
    """Each command and group, with the words that call it."""
    command = command or get_command(app)
    yield " ".join(path), command
    for name, child in getattr(command, "commands", {}).items():
        yield from commands(child, (*path, name))


def command_line():
    for path, command in commands():
        flags, places = {}, itertools.count()
        for option in command.params:
            traits = ["repeats"] if option.multiple or option.nargs < 0 else []
            if option.param_type_name == "option":
                spellings = option.opts + option.secondary_opts
                usage, _ = option.get_help_record(typer.Context(command))
                traits += re.findall(r"[\w-]+(?=\|)|(?<=\|)[\w-]+", usage)  # its choices
                traits += ["takes no value"] if option.is_flag else []
            else:
                spellings = [f"argument {next(places)}"]
            for flag in spellings:
                flags[flag] = REQUIRED if option.required else str(option.default)
                if traits:
                    yield f"{path} {flag}", names(traits)
        yield path, flags


def python_names():
    for module, prefix in ((gg, "gg"), (ogm, "ogm")):
        yield prefix, names(module.__all__)
        for name in module.__all__:
            found, path = getattr(module, name), f"{prefix}.{name}"
            if inspect.isfunction(found):
                yield from _arguments(path, found)
            elif issubclass(found, Exception):
                yield f"{path} is a", names(base.__name__ for base in found.__mro__)
            else:
                yield path, names(_fields(found))
    for method in ("__init__", "get", "match"):
        yield from _arguments(f"ogm.World.{method}", getattr(ogm.World, method))


def _arguments(path, function):
    arguments, positions = {}, {}
    for place, p in enumerate(inspect.signature(function).parameters.values()):
        if p.kind is p.VAR_KEYWORD:
            for shared in typing.get_args(p.annotation):
                arguments |= names(shared.__annotations__)
            continue
        arguments[p.name] = REQUIRED if p.default is p.empty else repr(p.default)
        if p.kind is not p.KEYWORD_ONLY:
            positions[p.name] = str(place)
    yield f"{path}()", arguments
    if positions:
        yield f"{path}() by position", positions


def _fields(kind):
    ours = [base for base in kind.__mro__ if base.__module__.startswith("guildgraph")]
    fields = {name for base in ours for name in [*vars(base), *inspect.get_annotations(base)]}
    return sorted(name for name in fields if not name.startswith("_"))


def printed(*arguments):
    with redirect_stdout(io.StringIO()) as out:
        status = app([*map(str, arguments)], standalone_mode=False)
    assert not status, arguments
    return out.getvalue().splitlines()


def header(command, *arguments):
    line = printed(*command.split(), *arguments, "--format", "csv")[0]
    return f"guildgraph {command} columns", names(line.split(","))


def returning(call, result):
    """Let commands print a result that is at hand, so that the work is not done for each flag."""
    return mock.patch.object(gg, call, autospec=True, return_value=result)


def frames(path, result):
    """The columns of a frame, or of each frame that a result holds."""
    if isinstance(result, pd.DataFrame):
        yield f"{path} columns", names(result.columns)
    elif isinstance(result, tuple) and not hasattr(result, "_fields"):
        for place, part in enumerate(result):
            yield from frames(f"{path}[{place}]", part)
    elif isinstance(result, dict):
        for name, part in result.items():
            yield from frames(f"{path}[{name}]", part)
    elif isinstance(result, gg.Bridges | gg.Demo | gg.Forecast | gg.Newcomers):
        for field in _fields(type(result)):
            part = getattr(result, field)
            yield from frames(f"{path}.{field}", part() if field == "features" else part)


def loading(world, folder):
    """Loads of every kind, and the commands that start from files."""
    for kind, text in FILES.items():
        file = folder / kind / "rows.csv"
        file.parent.mkdir()
        file.write_text(text)
        options = {"activity": "mail"} if kind == "interactions" else {}
        flags = [file, "--world", world, *(f"--{key}={value}" for key, value in options.items())]
        yield header(f"load {kind} --dry-run", *flags)
        yield header(f"load {kind}", *flags)
        for dry_run in (True, False):
            loaded = getattr(gg, f"load_{kind}")(file, world=world, dry_run=dry_run, **options)
            yield from frames(f"gg.load_{kind}({dry_run=})", loaded)
    trace, report = folder / "presence", folder / "report.html"
    yield from frames("gg.run()", result := gg.run(trace, world=world, out=report))
    with returning("run", result):
        yield header("run", trace, "--world", world, "--out", report)
    watched = printed("watch", trace, "--world", world, "--once")
    yield "guildgraph watch columns", names(watched[0].split())
    yield from frames("gg.watch()", next(gg.watch(trace, world=world, once=True)))
    gg.load_interactions(
        pd.DataFrame({"time": ["2024-01-01T12:00"], "source": "a", "target": "c"}),
        activity="mail",
        world=world,
    )  # Outdates a detection, which sets `outdated_from`.


def results(world, folder):
    """Every table of results, on a simulated world."""
    # A smaller one has no relation, move or leader that beats chance.
    demo = gg.demo(world=world, players=300, days=24, out=folder / "d.html")
    yield from frames("gg.demo()", demo)
    for command, call, options, flags in TABLES:
        result = getattr(gg, call)(world=world, **options)
        yield from frames(f"gg.{call}({', '.join(options)})", result)
        with returning(call, result):
            for words in [command, *(f"{command} {flag}" for flag in flags)]:
                yield header(words, "--world", world)

    graph = gg.graph(world=world)
    yield "gg.graph() nodes", names(sorted({k for _, data in graph.nodes.data() for k in data}))
    yield "gg.graph() edges", names(sorted({k for *_, data in graph.edges.data() for k in data}))
    yield from frames("gg.find_communities()", gg.find_communities(nx.path_graph(3)))
    player = max(graph, key=graph.degree)
    yield header("predict --explain", player, "--world", world)
    yield from frames("gg.explain()", gg.explain(player, world=world))
    yield from frames("gg.player()", gg.player(player, world=world))
    guild = gg.query("guilds", world=world)["guild"][0]
    yield from frames("gg.guild()", gg.guild(guild, world=world))
    yield from frames("gg.reveal()", gg.reveal("player-0", world=world))
    yield from frames("gg.forget()", gg.forget("nobody", world=f"{world}-files"))

    listings = {"worlds list": gg.worlds, "query": gg.named_queries}
    for command, function in (
        listings | {"db start": gg.db_start, "db status": gg.db_status}
    ).items():
        yield header(command)
        yield from frames(f"gg.{function.__name__}()", function())

    for name, usage, _ in gg.named_queries()[["name", "parameters", "question"]].to_numpy():
        taken = {w.strip("[]"): "None" if "[" in w else REQUIRED for w in usage.split()}
        yield f"query {name}", taken
        given = {key: "0" for key, default in taken.items() if default == REQUIRED}
        yield from frames(f"query {name}", gg.query(name, given, world=world))


def graph_names(worlds):
    statement = """
    MATCH (n) WHERE n.world IN $worlds
    CALL (n) {
        RETURN '(:' + labels(n)[0] + ')' AS name, labels(n)[0] AS label, keys(n) AS keys
        UNION
        MATCH (n)-[r]->(m)
        RETURN '(:' + labels(n)[0] + ')-[:' + type(r) + ']->(:' + labels(m)[0] + ')' AS name,
               null AS label, keys(r) AS keys
    }
    WITH DISTINCT name, CASE WHEN label IN $private THEN [] ELSE keys END AS keys
    RETURN name, collect(keys) AS keys ORDER BY name
    """
    found = gg.query(statement, {"worlds": worlds, "private": sorted(PRIVATE_LABELS)})
    for name, keys in found.itertuples(index=False):
        yield name, names(sorted(set().union(*keys) - PRIVATE_PROPERTIES))


def declared():
    """What can be seen without a database."""
    return dict([*command_line(), *python_names()])


def produced(world, folder):
    """What jobs print, return and store."""
    worlds = [f"{world}-files", world]
    return dict([*loading(worlds[0], folder), *results(world, folder), *graph_names(worlds)])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.pop("NEO4J_URI", None)
        os.environ["GUILDGRAPH_HOME"] = scratch
        try:
            sections = {"declared": declared(), "produced": produced("demo", Path(scratch))}
        finally:
            gg.db_stop()
    # One part a line keeps the file short and its differences readable.
    print(json.dumps(sections).replace("}, ", "},\n"))
