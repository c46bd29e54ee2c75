"""The commands that a page names, complete with its options, so that they work as pasted."""

import shlex
from dataclasses import dataclass

from ..model.time import FOREVER, UNDATED, Period, iso

_SCOPE = "--from --to --seed --pseudonyms"
_TAKES = {
    **{f"analyze {name}": _SCOPE for name in ("layers", "overlap", "bridges", "crews")},
    **{
        f"analyze {name}": "--from --to --pseudonyms"
        for name in ("relations", "moves", "leaders", "teams", "feeders")
    },
    "analyze engagement": _SCOPE,
    "analyze newcomers": "--from --to --pseudonyms",
    "analyze changes": "--to --pseudonyms",
    "analyze events": "--from --to",
    "analyze alts": "--from --to --pseudonyms",
    "analyze retention": "--from --to",
    "predict": "--from --to --pseudonyms",
    "evaluate": "--from --to --seed",
    "explore": "--pseudonyms",
    "forecast": "--to --seed --pseudonyms",
}
"""By a command's first words. Every command takes `--world`."""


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
        takes = next((flags for name, flags in _TAKES.items() if words.startswith(name)), "")
        line = ["guildgraph", words]
        if self.world is not None:
            line += ["--world", shlex.quote(self.world)]
        for flag in takes.split():
            if value := given[flag]:
                line += [flag, value] if isinstance(value, str) else [flag]
        return " ".join(line)
