"""Running `guildgraph` as users do."""

import subprocess
import sys
from dataclasses import dataclass

import pytest

from guildgraph.cli.main import main
from guildgraph.model import progress

GUILDGRAPH = [sys.executable, "-m", "guildgraph.cli"]


@dataclass
class Outcome:
    status: int
    out: str
    err: str


def spawn(*arguments, announce=False, **options):
    """Start the command in a process of its own. With `announce`, it names even its quick steps."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    at_once = "from guildgraph.cli import main, status; status._QUIET_SECONDS = 0; main.main()"
    program = [sys.executable, "-c", at_once] if announce else GUILDGRAPH
    return subprocess.Popen([*program, *map(str, arguments)], **pipes, **options)


def finish(process):
    out, err = process.communicate(timeout=600)
    return Outcome(process.returncode, out, err)


def call(capsys, *arguments):
    """Run the command in this process, which saves importing everything again."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "argv", ["guildgraph", *map(str, arguments)])
        patch.setattr(sys, "unraisablehook", sys.unraisablehook)
        patch.setattr(progress, "_display", progress._display)
        with pytest.raises(SystemExit) as end:
            main()
    return Outcome(end.value.code, *capsys.readouterr())
