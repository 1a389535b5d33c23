"""What to say about a query that is wrong: where, why, and what may have been meant."""

import difflib
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from lark import UnexpectedInput, UnexpectedToken

from annotator.errors import UserError
from annotator.search.query import QueryError

# What other engines have. Each expression is looked for where the parser stopped.
_UNSUPPORTED = {
    r"::": "a global constraint (::) is not supported: select documents with --where",
    r"&\s*(\d+\.|f\s*\()": "a global condition (& 1.tag = 2.tag) is not supported",
    r"\w+\s*:(?!:)": "a label (1:[...]) is not supported",
    r"@": "a target (@) is not supported",
    r"\b(meet|union|MU|TAB)\b": "meet, union and table queries are not supported: use a gap, []{0,5}",
    r"/\w+\[": 'a macro is not supported: write a span, such as <c cat="NP"/>',
    r"(_\s*)?\^?-[\w:.*|]*->": "a relation (-obj->) is not supported: use deprel and head_lemma",
    r"\b(cut|expand)\b": "cut and expand are not supported: use --limit and --context",
    r"\bmatches\b": "the operator matches is not supported: use contains",
    r"\b(followedby|precededby|intersecting|fullyalignedwith)\b": "MTAS's span operators are not supported",
    r"\b(?!int\b)\w+\(": "a function is not supported",
    r"\[:": "a look-ahead ([: :]) is not supported",
    r"\$\w": "a variable ($name) is not supported",
    r"#\d": "a corpus position (#100) is not supported",
    r"~": "a thesaurus search (~) is not supported",
    r"within\s*!": "`within !` is not supported: write `!within`",
    r"containing\s*!": "`containing !` is not supported: write `!containing`",
    r"within\s+\d": "`within` a number of segments is not supported: bound the gap, as in []{0,5}",
    r"!\s*[\[(<\"]": 'the complement of a query (!) is not supported: negate a condition, as in [pos!="adj"]',
    r"(?<=[*+?}])[*+?]": "a lazy or doubled repeat is not supported: begin the query with (?shortest)",
    r"[„”“‘’]": 'use straight quotes, "like these"',
}

_TERMINALS = {
    "LSQB": "[",
    "RSQB": "]",
    "RPAR": ")",
    "LESSTHAN": "<",
    "EQUAL": "=",
    "AMPERSAND": "&",
    "VBAR": "|",
    "NAME": "a name",
    "STRING": "a value in quotes",
    "WITHIN": "within",
    "CONTAINING": "containing",
}

_NEAR = 30


@contextmanager
def located(text: str) -> Iterator[None]:
    """Gives each mistake in this query its place."""
    try:
        yield
    except QueryError as error:
        rest = text[error.at :]
        place = f"at {rest[:_NEAR]}{'…' if rest[_NEAR:] else ''}" if rest else "its end"
        raise UserError(f"character {error.at + 1} of the query ({place}): {error}") from None


def syntax_error(text: str, error: UnexpectedInput) -> QueryError:
    is_cut_short = isinstance(error, UnexpectedToken) and error.token.type == "$END"
    at = len(text.rstrip()) if is_cut_short else error.pos_in_stream or 0
    for expression, message in _UNSUPPORTED.items():
        for found in re.compile(expression).finditer(text, max(0, at - _NEAR), at + _NEAR):
            if found.start() <= at < found.end() and not set("\"'") & set(text[found.start() : at]):
                return QueryError(message, found.start())
    accepted = error.interactive_parser.accepts()
    if text[at : at + 1] in ('"', "'") and not (isinstance(error, UnexpectedToken)):
        return QueryError("this quote is never closed", at)
    expected = [words for name, words in _TERMINALS.items() if name in accepted]
    if "MORETHAN" in accepted and "CONTAINS" not in accepted:
        expected = [">", "/>"] if "NAME" in accepted else [">"]
    message = f"expected {', '.join(expected[:-1])}{' or ' if expected[1:] else ''}{''.join(expected[-1:])}"
    if "STRING" in accepted and text[at : at + 1].isalpha():
        message += """. A shell drops double quotes, unless the query is in single ones: '[lemma="kot"]'"""
    return QueryError(message if expected else "expected nothing more", at)


def nearest(name: str, known: Collection[str]) -> str:
    """Words that offer the real name that is most like a wrong one, and the others if they are few."""
    by_lower_case = {each.lower(): each for each in sorted(known)}
    if not by_lower_case:
        return "there are none"
    wanted = name.lower()[:100]
    best = difflib.get_close_matches(wanted, by_lower_case, n=1, cutoff=0)[0]
    whole_words = [each for each in by_lower_case if wanted in re.split(r"[._]", each)]
    if whole_words and wanted not in by_lower_case:
        best = min(whole_words, key=len)
    others = f" (there are {', '.join(sorted(known))})" if 1 < len(known) <= 25 else ""
    return f"the nearest is {by_lower_case[best]!r}{others}"
