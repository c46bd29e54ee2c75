"""The first release as a peer, in an environment and on a server of its own."""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

COMMIT = "6575206"
_ROOT = Path(__file__).parents[1]
_FOLDER = _ROOT / "build" / "first-release"

_SERVE = """
import sys, guildgraph.api as gg
for line in sys.stdin:
    exec(line)
    print("done", flush=True)
"""


class FirstRelease:
    """Runs lines of Python, in which `gg` is its api, in one process that stays warm."""

    def __init__(self, process: "subprocess.Popen[str]") -> None:
        self._process = process

    def run(self, line: str) -> None:
        print(line, file=self._process.stdin, flush=True)
        if self._process.stdout.readline() != "done\n":
            raise RuntimeError(f"The first release failed at: {line}")


@contextmanager
def first_release() -> Iterator[FirstRelease]:
    if not _FOLDER.exists():
        _FOLDER.mkdir(parents=True)
        archive = subprocess.check_output(["git", "archive", COMMIT], cwd=_ROOT)
        subprocess.run(["tar", "-x"], input=archive, cwd=_FOLDER, check=True)
    subprocess.run(["make", "--silent", "install"], cwd=_FOLDER, check=True)
    programs, pipe = _FOLDER / ".venv" / "bin", subprocess.PIPE
    with tempfile.TemporaryDirectory() as home:
        place = {"env": os.environ | {"GUILDGRAPH_HOME": home}, "cwd": home}
        command = [programs / "python", "-c", _SERVE]
        try:
            with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, **place) as process:
                (release := FirstRelease(process)).run("gg.db_start()")
                yield release
        finally:
            subprocess.run([programs / "guildgraph", "db", "stop"], capture_output=True, **place)
