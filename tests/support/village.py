"""A world small enough to work every answer out by hand.

Wolves: ann and bob, and cat until 2 January. Bears: dan, and cat from 3 January. Eve has no guild.

    1 January, Karazhan   ann, bob 20:00-22:00, cat 21:00-22:00;  Gruul  dan, eve 20:00-21:00
    2 January, Karazhan   ann, bob 20:00-21:00                 ;  Gruul  cat, dan, eve, likewise
"""

import io

import pandas as pd

import guildgraph.api as gg

SESSIONS = """session,player,activity,zone,start,end
k1,ann,raid,Karazhan,2024-01-01T20:00,2024-01-01T22:00
k1,bob,raid,Karazhan,2024-01-01T20:00,2024-01-01T22:00
k1,cat,raid,Karazhan,2024-01-01T21:00,2024-01-01T22:00
g1,dan,raid,Gruul,2024-01-01T20:00,2024-01-01T21:00
g1,eve,raid,Gruul,2024-01-01T20:00,2024-01-01T21:00
k2,ann,raid,Karazhan,2024-01-02T20:00,2024-01-02T21:00
k2,bob,raid,Karazhan,2024-01-02T20:00,2024-01-02T21:00
g2,cat,raid,Gruul,2024-01-02T20:00,2024-01-02T21:00
g2,dan,raid,Gruul,2024-01-02T20:00,2024-01-02T21:00
g2,eve,raid,Gruul,2024-01-02T20:00,2024-01-02T21:00
"""

CHANGES = """time,player,guild
2024-01-01,ann,Wolves
2024-01-01,bob,Wolves
2024-01-01,cat,Wolves
2024-01-01,dan,Bears
2024-01-02T12:00,cat,
2024-01-03,cat,Bears
"""

MESSAGES = """time,source,target,count
2024-01-01T10:00,ann,bob,2
2024-01-02T10:00,ann,bob,1
2024-01-02T11:00,bob,ann,4
2024-01-02T12:00,eve,ann,1
"""


def frame(text):
    return pd.read_csv(io.StringIO(text), dtype=str, keep_default_na=False)


def load_village(world):
    gg.load_sessions(frame(SESSIONS), world=world)
    gg.load_roster(frame(CHANGES), world=world, layout="changes")
    gg.load_interactions(frame(MESSAGES), world=world, activity="messages")
