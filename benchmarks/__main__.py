"""Run benchmarks on a Neo4j of their own: `python -m benchmarks [NAME]...`, or all of them."""

import logging
import os
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from guildgraph.cypher.local.server import LocalServer

from . import gds

SIMULATED = {
    "plain": "kernels.plain",
    "default": "kernels.default",
    "update": "kernels.update",
    "karate": "communities.karate",
    "fleets": "teams.fleets",
    "teams": "teams.cores",
    "skills": "prediction.skills",
    "game-scale": "prediction.scale",
    "startup": "commands.startup",
    "first-run": "commands.first_run",
    "growth": "commands.growth",
    "large": "large.run",
    "large-last-release": "large.last_release",
    "large-pages": "large.pages",
    "large-transactions": "large.by_transactions",
    "million": "large.million",
    "recovery": "raids.recovery",
}
REAL = {
    "raids": "raids.run",
    "tracking": "communities.tracking",
    "known-groups": "communities.known_groups",
    "prediction": "prediction.run",
    "co-play": "prediction.co_play",
    "battles": "coplay.battles",
    "gifts": "coplay.gifts",
    "two-raids": "coplay.two_raids",
    "confidence": "confidence.run",
    "claims": "prediction.claims",
    "forecasts": "forecasts.run",
    "moments": "forecasts.moments",
    "replays": "forecasts.replays",
    "chance": "findings.chance",
    "newcomers": "findings.newcomers",
    "wars": "findings.wars",
    "line-ups": "findings.line_ups",
    "calibration": "findings.calibration",
    "relations": "guilds.relations",
    "moves": "guilds.moves",
    "leaders": "guilds.leaders",
    "feeders": "guilds.feeders",
    "experiments": "decisions.experiments",
    "compare": "decisions.compare",
    "retention": "decisions.retention",
    "alts": "decisions.alts",
    "explorer": "explorer.run",
    "paper": "paper.run",
    "windows": "windows.run",
    "loading": "loading.run",
    "corrections": "corrections.run",
    "routine": "routine.run",
    "pipeline": "pipeline.run",
}
"""These need the public traces, in the folder that GUILDGRAPH_DATA names."""


def main(names: list[str]) -> None:
    known = SIMULATED | REAL
    if not known.keys() >= set(names):
        sys.exit(f"The benchmarks are: {', '.join(known)}.")
    logging.getLogger("guildgraph").setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory() as home:
        os.environ.pop("NEO4J_URI", None)
        os.environ["GUILDGRAPH_HOME"] = home
        server = LocalServer(Path(home))
        gds.install(server)
        try:
            for name in names or known:
                _show(name, known[name])
        finally:
            server.stop()


def _show(name: str, place: str) -> None:
    print(f"\n## {name}\n", flush=True)
    if name in REAL and "GUILDGRAPH_DATA" not in os.environ:
        print("Skipped: set GUILDGRAPH_DATA to the folder of public traces.")
        return
    module, function = place.split(".")
    table = getattr(import_module(f"{__package__}.{module}"), function)()
    print(table.to_string(index=False, float_format="{:.4g}".format), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
