"""Data moves one way, so each folder may import only those below it."""

import ast
import graphlib
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]

ALLOWED = {
    "model": set(),
    "loaders": {"model"},
    "cypher": {"model"},
    "analytics": {"model"},
    "report": {"model"},
    "engine": {"model", "loaders", "cypher", "analytics"},
    "api": {"model", "loaders", "cypher", "analytics", "engine", "report"},
    "web": {"api", "engine", "report", "model"},
    "cli": {"api", "web", "model"},
}
NEO4J_CLIENTS = {"neo4j", "py2neo"}


def imports(folder):
    """Each file of a folder with each name that it imports, also inside functions."""
    for path in (ROOT / folder).rglob("*.py"):
        file = path.relative_to(ROOT)
        package = ".".join(["guildgraph", *file.parent.parts])
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from ((file, alias.name.split(".")) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                source = resolve_name("." * node.level + (node.module or ""), package)
                yield from ((file, [*source.split("."), alias.name]) for alias in node.names)


@pytest.mark.parametrize("folder", ALLOWED)
def test_a_folder_imports_only_what_it_may(folder):
    wrong = [
        f"{file}: {'.'.join(name)}"
        for file, name in imports(folder)
        if (name[0] == "guildgraph" and name[1] not in {folder, *ALLOWED[folder]})
        or (name[0] in NEO4J_CLIENTS and folder != "cypher")
    ]
    assert wrong == []


def test_no_modules_import_each_other_in_a_circle():
    used = {}
    for folder in ALLOWED:
        for file, name in imports(folder):
            for module in (Path(*name[1:]), Path(*name[1:-1])):
                if name[0] == "guildgraph" and (ROOT / f"{module}.py").exists():
                    used.setdefault(str(file), set()).add(f"{module}.py")
    assert "cypher/settings.py" in used["cypher/database.py"]
    graphlib.TopologicalSorter(used).prepare()  # Raises an error that names the circle.


def test_no_column_is_given_the_type_that_pandas_2_misreads():
    paths = [path for folder in ALLOWED for path in (ROOT / folder).rglob("*.py")]
    assert [path.name for path in paths if b'"str"' in path.read_bytes()] == [], "use frames.TEXT"
