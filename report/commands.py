"""The commands that a page names, complete with its options, so that they work as pasted."""

import shlex
from dataclasses import dataclass

from ..model.time import FOREVER, UNDATED, Period, iso

_TAKEN_BY = {
    "--from --to --seed --pseudonyms": "layers overlap bridges crews engagement",
    "--from --to --pseudonyms": "relations moves leaders teams feeders newcomers alts predict",
    "--from --to --seed": "evaluate",
    "--from --to": "events retention",
    "--to --seed --pseudonyms": "forecast",
    "--to --pseudonyms": "changes",
    "--pseudonyms": "explore",
}
"""By a command's first word, less `analyze`. Every command takes `--world`."""


@dataclass(frozen=True)
class Options:
    """What a page was made with."""

    world: str | None
    period: Period = Period()  # noqa: RUF009
    seed: int = 0
    pseudonyms: bool = False

    def command(self, words: str) -> str:
        given = {
            "--from": self.period.start != UNDATED and iso(self.period.start),
            "--to": self.period.end != FOREVER and iso(self.period.end),
            "--seed": self.seed and str(self.seed),
            "--pseudonyms": self.pseudonyms,
        }
        name = words.removeprefix("analyze ").split()[0]
        takes = next((flags for flags, names in _TAKEN_BY.items() if name in names.split()), "")
        line = ["guildgraph", words]
        if self.world is not None:
            line += ["--world", shlex.quote(self.world)]
        for flag in takes.split():
            if value := given[flag]:
                line += [flag, value] if isinstance(value, str) else [flag]
        return " ".join(line)
