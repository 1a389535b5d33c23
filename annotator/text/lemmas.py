"""Lemmas as two labels: an edit rule and a letter case (thesis §3.4.2).

The rule `3_7_ść` drops three letters at the start and seven at the end, then appends `ść`.
"""

from functools import lru_cache
from os.path import commonprefix

LOWER, CAPITALISED, AS_WRITTEN = CASES = ("x", "X", "=")
"""The third case keeps the capitals inside lemmas such as `PZPR` and `McDonald`."""

IDENTITY = "0_0_"

# The prefixes that Polish inflection adds: the superlative's and negation's.
_PREFIXES = ("najnie", "nienaj", "naj", "nie")
_ABBREVIATING_SIGNS = frozenset("%‰§$€£°")


def rule_of(form: str, lemma: str) -> str:
    """The rule that keeps the longest stretch of the form."""
    form, lemma = form.lower(), lemma.lower()
    starts = [0, *(len(prefix) for prefix in _PREFIXES if form.startswith(prefix))]
    kept, start = max((len(commonprefix([form[start:], lemma])), -start) for start in starts)  # noqa: RUF071
    return f"{-start}_{len(form) + start - kept}_{lemma[kept:]}"


def case_of(lemma: str) -> str:
    if lemma[1:] != lemma[1:].lower():
        return AS_WRITTEN
    return CAPITALISED if lemma[:1].isupper() else LOWER


def apply_rule(form: str, rule: str, case: str) -> str:
    """The lemma. A rule that does not suit the form, as when it would eat digits, leaves it unchanged."""
    start, n_dropped, suffix = rule_parts(rule)
    end = len(form) - n_dropped
    if not start and end > 0 and form.isalpha():  # The usual case, and the quick one.
        lemma = form[:end] + suffix
    else:
        lemma = form[start:end] + suffix if _suits(form, start, end, suffix) else form
        if "/" in form or "@" in form:
            return lemma
    if case == LOWER:
        return lemma.lower()
    return lemma if case == AS_WRITTEN else lemma[:1].upper() + lemma[1:].lower()


@lru_cache(maxsize=1 << 14)
def rule_parts(rule: str) -> tuple[int, int, str]:
    """The letters that it drops at the start and at the end, and what it appends."""
    head, tail, suffix = rule.split("_", 2)
    return int(head), int(tail), suffix


def _suits(form: str, start: int, end: int, suffix: str) -> bool:
    if form in _ABBREVIATING_SIGNS:
        return (start, end) == (0, 0) and bool(suffix)
    dropped = form[end:].lstrip("-'’")
    return (
        start <= end
        and (not start or form[:start].lower() in _PREFIXES)
        and (not dropped or dropped.isalpha())
        and (start < end or bool(suffix))
        and any(map(str.isalpha, form))
    )
