"""Forms for both genders, such as `był(a)` and `student/ka`, are read as their first form."""

import re
from collections.abc import Iterator

from annotator.kernels.preparing import Scanner
from annotator.text.dictionary import Analyser, Analysis
from annotator.text.spelling.edits import Respelling, replacing
from annotator.text.spelling.lexicon import readings_of, word_class

_ENDING = r"-?[a-ząćęłńóśźż]{1,7}|-?[A-ZĄĆĘŁŃÓŚŹŻ]{1,7}"
_SECOND_FORM = Scanner(
    re.compile(
        rf"[(/_*](?:(?<=[^\W\d_]{{2}}\()(?P<bracketed>{_ENDING})\)"
        rf"|(?<=[^\W\d_]{{2}} \()(?=-)(?P<spaced>{_ENDING})\)"
        rf"|(?<=[^\W\d_]{{2}}[/_*])(?P<bare>{_ENDING})(?![\w/_*@]|\.\w))"
    )
)
_FIRST_FORM = re.compile(r"(?<![\w/.@#=_*-])[^\W\d_]{2,40}\Z")
_FIRST_FORM_REACH = 41
_PLAIN_ENDINGS = frozenset(
    ["a", "ą", "e", "i", "y", "am", "aś", "as", "em", "eś", "ia", "ią", "ej", "ka", "ła"]
)
_MAX_REPLACED = 4


def second_forms(text: str, analyser: Analyser) -> Iterator[Respelling]:
    for match in _SECOND_FORM.matches(text):
        start = match.start() - 1 if match["spaced"] else match.start()
        first = _FIRST_FORM.search(text, max(start - _FIRST_FORM_REACH, 0), start)
        if not first:
            continue
        word, ending = first[0], (match["bracketed"] or match["spaced"] or match["bare"]).lstrip("-")
        if ending.isupper() != word.isupper():
            continue
        is_plain = not match["bare"] and ending in _PLAIN_ENDINGS and len(word) > 2
        if is_plain or _makes_second_form(word, ending, analyser):
            yield replacing(start, match.end())


def _makes_second_form(word: str, ending: str, analyser: Analyser) -> bool:
    """Whether the ending, in place of the word's own, gives another form of it or its feminine."""
    readings = [item for item in readings_of(analyser, word) if word_class(item) != "brev"]
    lemmas = {item.lemma for item in readings}
    is_person = _has_gender(readings, "m1")
    shortest = max(len(word) - _MAX_REPLACED, min(len(word), 3))
    for length in range(len(word), shortest - 1, -1) if readings else ():
        second = word[:length] + ending
        others = readings_of(analyser, second) if second != word else []
        if lemmas & {item.lemma for item in others} or (is_person and _has_gender(others, "f")):
            return True
    return False


def _has_gender(readings: list[Analysis], gender: str) -> bool:
    tags = (tag for item in readings for tag in item.reading.tags)
    return any(tag.startswith("subst") and tag.endswith(":" + gender) for tag in tags)
