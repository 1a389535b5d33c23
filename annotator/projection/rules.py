"""The rules file that labels and repairs projected trees."""

import re
from pathlib import Path
from typing import Literal

from pydantic import Field

from annotator.plumbing.settings import Settings, load_rules

SHIPPED = Path(__file__).with_name("target_rules")


class Match(Settings):
    """Conditions on a token. Each is a regular expression for a whole value."""

    form: re.Pattern[str] | None = None
    """In lower case."""
    lemma: re.Pattern[str] | None = None
    tag: re.Pattern[str] | None = None
    upos: re.Pattern[str] | None = None
    relation: re.Pattern[str] | None = None
    """The token's relation so far."""
    linked: bool | None = None
    """Whether its arc came through a link of its own. If not, its projected relation is a guess."""


class Label(Settings):
    token: Match = Match()
    head: Match | None = None
    relation: str


class Target(Match):
    """A token's new head: the nearest that fits."""

    side: Literal["left", "right"]
    within: int = Field(default=1, gt=0)
    """The greatest distance."""
    over: Match | None = None
    """What may stand between. By default, anything."""
    agree: list[Literal["case", "number", "gender"]] = Field(default_factory=list)
    """Categories that the two must share, where both have them."""


class Repair(Settings):
    token: Match
    unless_head: Match | None = None
    """A head like this is left alone."""
    to: list[Target] = Field(min_length=1)
    """Tried in order."""
    relation: str
    keeps_dependents: bool = False
    """By default they move to the new head too, as a function word has none.

    If they stay, and the new head was below the token, those on its side still move to it.
    """


class ProjectionRules(Settings):
    """What `annotator project --rules` reads."""

    labels: list[Label] = Field(default_factory=list)
    """The first that fits an arc labels it. An arc that none fits keeps its projected relation."""
    repairs: list[Repair] = Field(default_factory=list)
    """Each in turn goes through the sentence."""


def read_rules(name: str | Path) -> ProjectionRules:
    """A file, or the name of shipped rules."""
    return load_rules(ProjectionRules, name, SHIPPED)
