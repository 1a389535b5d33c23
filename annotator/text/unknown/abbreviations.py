"""Which word an abbreviation stands for, where the dictionary offers several, the wrong one or none."""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

import yaml

_CLASSES = {
    "NUMBER": r"(?:\d\S*|tys \.|mln|mld)",
    "ROMAN": r"[IVXLC]+",
    "CAPITAL": r"[A-ZĄĆĘŁŃÓŚŹŻ]\S*",
    "LETTER": r"[a-ząćęłńóśźż]",
}


class Sense(NamedTuple):
    lemma: str
    before: re.Pattern[str]
    after: re.Pattern[str]
    next_tag: re.Pattern[str]


@cache
def senses() -> dict[str, list[Sense]]:
    """Those of each abbreviation, also with a capital unless it is one letter, which would be an initial."""
    text = (Path(__file__).parent / "abbreviations.yaml").read_text(encoding="utf-8")
    written = yaml.load(text, yaml.CBaseLoader)
    found = {form: [_sense(item) for item in items] for form, items in written.items()}
    return {form.capitalize(): own for form, own in found.items() if len(form) > 1} | found


def expansion(form: str, before: list[str], after: list[str], next_tag: str) -> str | None:
    """The first sense that fits the segments around it. `after` starts past the full stop."""
    left, right = " ".join(["", *before]), " ".join([*after, ""])
    for sense in senses().get(form, []):
        if sense.before.search(left) and sense.after.match(right) and sense.next_tag.match(next_tag):
            return sense.lemma
    return None


def _sense(item: str | dict[str, str]) -> Sense:
    fields = {"lemma": item} if isinstance(item, str) else item

    def pattern(name: str, frame: str) -> re.Pattern[str]:
        text = re.sub("|".join(_CLASSES), lambda match: _CLASSES[match[0]], fields.get(name, ""))
        return re.compile(frame.format(text) if text else "")

    return Sense(
        fields["lemma"], pattern("before", " (?:{})$"), pattern("after", "(?:{}) "), pattern("tag", "{}")
    )
