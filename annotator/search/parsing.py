"""From the text of a query to its tree. The syntax is Manatee's, with what Corpus Workbench adds to it."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from itertools import islice

from lark import Lark, Token, Transformer, UnexpectedInput, v_args
from lark.exceptions import VisitError

from annotator.errors import UserError
from annotator.search.mistakes import located, nearest, syntax_error
from annotator.search.query import (
    DOCUMENT,
    LONG_SPANS,
    SPANS,
    Alternatives,
    Condition,
    Edge,
    Filter,
    Junction,
    Not,
    Pattern,
    Query,
    QueryError,
    Repeat,
    SegmentPattern,
    Series,
    Span,
    ValueTest,
    parts,
    reach,
)

OPEN_REPEAT = 100
"""The most times that `*`, `+` and `{2,}` repeat, as in Manatee."""
MOST_REPEATS = 1000
MOST_REACH = 20_000
MOST_PARTS = 200
MOST_CHARACTERS = 100_000
STRATEGIES = ("standard", "shortest", "longest")

_GRAMMAR = r"""
start: [STRATEGY] query ";"?
?query: choice | query [NOT] (WITHIN | CONTAINING) (choice | named_span) -> filter
?choice: series ("|" series)*
?series: item+
?item: atom | atom REPEAT -> repeat
?atom: "[" [either] "]" -> segment
     | STRING [FLAGS] -> word
     | "(" query ")"
     | "<" span "/>"
     | "<" span ">" -> opening
     | "</" named_span ">" -> closing
named_span: NAME
span: NAME either* | NAME "=" STRING [FLAGS] -> short_span

?either: both ("|" both)*
?both: single ("&" single)*
?single: attribute sign (STRING | NUMBER) [FLAGS] -> comparison
       | "!" single -> negation
       | "(" either ")"
?attribute: NAME | "int" "(" NAME ")"
!sign: "=" | "!=" | "==" | "!==" | "<" | "<=" | ">" | ">=" | "contains" | "not" "contains"

NOT: "!"
WITHIN: "within"
CONTAINING: "containing"
STRATEGY: /\(\?\w+\)/
REPEAT: /[*+?]|\{\s*([0-9]+\s*(,\s*([0-9]+\s*)?)?|,\s*[0-9]+\s*)\}/
STRING: /"([^"\\]|\\.)*"|'([^'\\]|\\.)*'/s
FLAGS: /%[a-zA-Z]+/
NUMBER: /-?[0-9]+(\.[0-9]+)?/
NAME: /[^\W\d][\w.]*/
%ignore /\s+/
"""

_NEGATED = {"!=": "=", "!==": "==", "not contains": "contains"}
_SHORT_SPANS = {"c": "cat", "ne": "type"}


def parse(text: str) -> Query:
    if not text.strip():
        raise UserError('the query is empty: try [lemma="kot"]')
    if len(text) > MOST_CHARACTERS:
        raise UserError(f"the query has {len(text):,} characters, and the limit is {MOST_CHARACTERS:,}")
    with located(text), _plain_errors(text):
        if stray := re.search("[\0\ud800-\udfff]", text):
            raise QueryError("this is not text in UTF-8", stray.start())
        tree = _parser().parse(text)
        large = (node for node in tree.iter_subtrees() if node.data != "sign")
        if next(islice(large, MOST_PARTS, None), None):
            raise UserError(f'the query has over {MOST_PARTS} parts: write a list of words as one "kot|pies"')
        query: Query = _Builder().transform(tree)
    if reach(query.pattern) > MOST_REACH:
        raise UserError(
            f"a match could be over {MOST_REACH:,} segments long: give the repeats bounds, such as {{1,5}}"
        )
    if not any(isinstance(part, SegmentPattern | Span) for part in parts(query.pattern)):
        raise UserError("the query matches no segment: <s> is where a sentence begins, and <s/> is all of it")
    return query


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr")


@contextmanager
def _plain_errors(text: str) -> Iterator[None]:
    try:
        yield
    except UnexpectedInput as error:
        raise syntax_error(text, error) from None
    except VisitError as error:
        raise error.orig_exc from None


@v_args(inline=True)
class _Builder(Transformer):
    """A method for each rule of the grammar."""

    def start(self, modifier: Token | None, pattern: Pattern) -> Query:
        strategy = modifier[2:-1] if modifier else None
        if modifier and strategy not in STRATEGIES:
            known = ", ".join(f"(?{name})" for name in STRATEGIES)
            raise QueryError(
                f"the matching strategy {modifier} is not supported: there are {known}", _at(modifier)
            )
        return Query(pattern, strategy)

    def filter(self, item: Pattern, negation: Token | None, relation: Token, other: Pattern) -> Filter:
        return Filter(item, str(relation), other, negation is not None)

    def choice(self, *items: Pattern) -> Pattern:
        conditions = [item.condition for item in items if isinstance(item, SegmentPattern) and item.condition]
        return (
            SegmentPattern(self.either(*conditions)) if len(conditions) == len(items) else Alternatives(items)
        )

    def series(self, *items: Pattern) -> Series:
        _refuse_long_spans(Series(items))
        return Series(items)

    def repeat(self, item: Pattern, bounds: Token) -> Repeat:
        _refuse_long_spans(item)
        spelt = {"*": "0,", "+": "1,", "?": "0,1"}.get(str(bounds), "".join(bounds[1:-1].split()))
        low, comma, high = spelt.partition(",")
        if max(float(low or 0), float(high or 0)) > MOST_REPEATS:
            raise QueryError(f"a repeat's bound may be at most {MOST_REPEATS:,}", _at(bounds))
        least = int(float(low or 0))
        most = int(float(high or max(least, OPEN_REPEAT))) if comma else least
        if most < max(least, 1):
            raise QueryError("a repeat is {LEAST,MOST}, and MOST must be at least LEAST and 1", _at(bounds))
        return Repeat(item, least, most)

    def segment(self, condition: Condition | None) -> SegmentPattern:
        return SegmentPattern(condition)

    def word(self, value: Token, flags: Token | None) -> SegmentPattern:
        return SegmentPattern(self.comparison(value.update(value="word"), "=", value, flags))

    def span(self, name: Token, *conditions: Condition) -> Span:
        kind = DOCUMENT if name == "text" else str(name)
        if kind.startswith("c_"):
            # Manatee's export has a structure for each category.
            kind, conditions = "c", (ValueTest("cat", "==", kind[2:], "", _at(name), _at(name)), *conditions)
        if kind not in SPANS:
            raise QueryError(f"there is no span {kind!r}: {nearest(kind, SPANS)}", _at(name))
        return Span(kind, self.both(*conditions) if conditions else None, _at(name))

    named_span = span

    def short_span(self, name: Token, value: Token, flags: Token | None) -> Span:
        if name not in _SHORT_SPANS:
            raise QueryError('name the span and then its attribute, as in <ne type="orgName"/>', _at(name))
        return self.span(name, self.comparison(name.update(value=_SHORT_SPANS[name]), "=", value, flags))

    def opening(self, span: Span) -> Edge:
        return Edge(span, is_end=False)

    def closing(self, span: Span) -> Edge:
        return Edge(span, is_end=True)

    def either(self, *conditions: Condition) -> Junction:
        return Junction("OR", conditions)

    def both(self, *conditions: Condition) -> Junction:
        return Junction("AND", conditions)

    def negation(self, condition: Condition) -> Not:
        return Not(condition)

    def sign(self, *words: Token) -> str:
        return " ".join(words)

    def comparison(self, attribute: Token, sign: str, value: Token, flags: Token | None) -> Condition:
        letters = flags[1:] if flags else ""
        if flags and set(letters) - set("cdl"):
            raise QueryError(f"the flag {flags} is not supported: there are %c, %d and %l", _at(flags))
        plain = _NEGATED.get(sign, sign)
        text = unicodedata.normalize("NFC", value if value.type == "NUMBER" else value[1:-1])
        if plain == "==" or "l" in letters:
            text = re.sub(r"""\\(["'\\])""", r"\1", text)
        found = ValueTest(str(attribute), plain, text, letters, _at(attribute), _at(value))
        return Not(found) if sign in _NEGATED else found


def _at(token: Token) -> int:
    return token.start_pos or 0


def _refuse_long_spans(pattern: Pattern) -> None:
    for part in parts(pattern):
        if isinstance(part, Span) and part.kind in LONG_SPANS:
            raise QueryError(
                f"a whole <{part.kind}/> in a sequence or a repeat is not supported: "
                f"use its edges, <{part.kind}> and </{part.kind}>, or put `within` last",
                part.at,
            )
