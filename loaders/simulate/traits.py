"""Names, races, classes and skills for the simulated world."""

from typing import Literal

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from ...model.ties import NONE
from ..arrays import Floats

Skills = Literal["diversity", "homophily", "none"]

RACES = ("Blood Elf", "Orc", "Tauren", "Troll", "Undead")
CLASSES = ("Druid", "Hunter", "Mage", "Paladin", "Priest", "Rogue", "Shaman", "Warlock", "Warrior")
SKILLS = ("combat", "crafting", "defence", "gathering", "healing", "scouting", "tactics", "trading")

_ADJECTIVES = (
    "Amber Ashen Autumn Azure Copper Crimson Drowsy Ember Emerald Frosted Gilded Hidden Hollow "
    "Ivory Merry Midnight Misty Mossy Northern Quiet Restless Silver Stormy Velvet Wandering Winter"
)
_NOUNS = (
    "Anvils Badgers Banners Bards Comets Company Compass Covenant Falcons Foxes Harbour Herons "
    "Lanterns Larks Moths Oath Orchard Otters Pilgrims Ravens Sentinels Stags Thistles Tide Wardens"
)


def name_guilds(guilds: int, random: Generator) -> list[str]:
    names = [f"{adjective} {noun}" for adjective in _ADJECTIVES.split() for noun in _NOUNS.split()]
    random.shuffle(names)
    rounds = (divmod(guild, len(names)) for guild in range(guilds))
    return [f"{names[name]} {again + 1}" if again else names[name] for again, name in rounds]


def draw_skills(guild: NDArray[np.int32], planted: Skills, random: Generator) -> Floats:
    """Skills from 0 to 100. Players differ in what they are good at, not in how good they are.

    With homophily, guild-mates scatter around a profile of their guild. With diversity, their
    strengths and weaknesses cancel out, so that each supplies what the others lack.
    """
    profile = random.normal(size=(len(guild), len(SKILLS)))
    member = guild != NONE
    if planted == "homophily":
        profile[member] += 1.2 * random.normal(size=(guild.max() + 1, len(SKILLS)))[guild[member]]
    if planted == "diversity":
        mates = np.bincount(guild[member])
        member[member] = mates[guild[member]] > 1
        for _ in range(5):
            totals = np.zeros((len(mates), len(SKILLS)))
            np.add.at(totals, guild[member], profile[member])
            profile[member] -= totals[guild[member]] / mates[guild[member], None]
            profile = _unit(profile)
    return np.round(50 + 50 * _unit(profile), 1)


def _unit(rows: Floats) -> Floats:
    lengths: Floats = np.linalg.norm(rows, axis=1, keepdims=True)
    return rows / lengths
