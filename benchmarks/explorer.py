"""The explorer's pages, fetched from the real command."""

import html
import re
import subprocess
import sys
import time
from urllib.parse import urlencode, urlsplit

import numpy as np
import pandas as pd
import requests

import guildgraph.api as gg

from .worlds import wowah_world

_SAMPLE = 15
"""Pages of each kind: those that the world's page links to, which are the largest, and others."""


def run() -> pd.DataFrame:
    gg.update(world=(world := wowah_world("2008-06-07")))
    return pages(world)


def pages(world: str) -> pd.DataFrame:
    """Seconds by kind of page. Each is fetched once, so nothing is cached for it but plans."""
    command = [sys.executable, "-m", "guildgraph.cli", "explore", "--no-open", "--world", world]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            rows = _fetch_all(server.stdout.readline().strip(), world)
        finally:
            server.terminate()
    times = pd.DataFrame(rows, columns=["page", "seconds"])
    everything = times[~times["page"].str.contains("until")].assign(page="all")
    by_page = pd.concat([times, everything]).groupby("page", sort=False)["seconds"]
    return by_page.agg(["size", "median", "max"]).reset_index()


def _fetch_all(address: str, world: str) -> list[tuple[str, float]]:
    session, rows, random = requests.Session(), [], np.random.default_rng(0)
    session.trust_env = False

    def fetch(path: str, kind: str | None = None) -> requests.Response:
        start = time.perf_counter()
        site = urlsplit(address)
        reply = session.get(f"http://{site.netloc}{path}", params=site.query)
        reply.raise_for_status()
        rows.append((kind or urlsplit(path).path[1:], time.perf_counter() - start))
        return reply

    start = time.perf_counter()
    reply = fetch("/", "world, first")
    while 'class="pending"' in reply.text.partition("<section")[0]:
        reply = session.get(reply.url)
    rows.append(("first screen, until whole", time.perf_counter() - start))
    while "Retry-After" in session.head(reply.url).headers:
        pass
    rows.append(("world, until whole", time.perf_counter() - start))

    linked = fetch(f"/world?{urlencode({'world': world})}").text
    for kind in ("guild", "player", "team", "community"):
        links = dict.fromkeys(re.findall(rf'href="(/{kind}\?[^"]*)"', linked))
        chosen = random.permutation(list(links))[:_SAMPLE].tolist()
        linked += "".join(fetch(html.unescape(path)).text for path in chosen)
    for guild in gg.query("guilds", world=world)["guild"].iloc[[0, 1, -1]]:
        fetch(f"/guild?{urlencode({'world': world, 'id': guild})}")
        fetch(f"/search?{urlencode({'world': world, 'q': guild})}")
    return rows
