"""The tutorial's commands work as typed, on a simulated world."""

import re
from pathlib import Path

import pandas as pd
import pytest

from guildgraph.loaders.simulate.events import EventfulWorld
from support.commands import call

TUTORIAL = Path(__file__).parents[1] / "docs" / "tutorial.md"


def export(planted, last_day):
    for name in ("messages", "attacks", "presence"):
        log = getattr(planted, name)
        for day, rows in log.groupby(pd.to_datetime(log["time"], unit="s").dt.date):
            if day.day <= last_day and not (file := Path(f"exports/{name}/{day}.csv")).exists():
                file.parent.mkdir(parents=True, exist_ok=True)
                rows.to_csv(file, index=False)


@pytest.mark.slow
def test_every_command_succeeds_and_answers(world, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    export(planted := EventfulWorld(300, 24, seed=0), last_day=17)
    commands = re.findall(r"^    guildgraph (.*)", TUTORIAL.read_text(), re.MULTILINE)
    assert len(commands) > 8
    for command in commands:
        if command.startswith("experiment measure"):
            export(planted, last_day=24)
            assert call(capsys, "update").status == 0
        done = call(capsys, *command.split(), *["--world", world] * command.startswith("init"))
        assert done.status == 0, done.err
        assert done.out or "Wrote" in done.err
    assert len(pd.read_csv("arms.csv")) > 100
    assert "Who plays with whom" in Path("report.html").read_text()
