"""A parsed query. Each `at` is a place in its text, counted from 0."""

from collections.abc import Iterator
from dataclasses import dataclass

from annotator.errors import UserError
from annotator.exports.rendering.spans import SPAN_ATTRIBUTES

DOCUMENT = "doc"
SPANS: dict[str, tuple[str, ...]] = {
    "s": ("n",),
    "p": ("n", "speaker"),
    **SPAN_ATTRIBUTES,
    DOCUMENT: (),
}
"""The kinds of span and their attributes. Those of a document are its fields."""
LONG_SPANS = ("p", DOCUMENT)
"""The kinds that may hold more than a sentence."""

ORDERS = ("<", "<=", ">", ">=")


class QueryError(UserError):
    """A mistake at a place in a query. `located` adds the place to the message."""

    def __init__(self, message: str, at: int) -> None:
        super().__init__(message)
        self.at = at


@dataclass(frozen=True)
class ValueTest:
    """`sign` is `=` for a regular expression, `==` for plain text, `contains`, or one of the `ORDERS`."""

    attribute: str
    sign: str
    value: str
    flags: str
    at: int
    value_at: int


@dataclass(frozen=True)
class Not:
    condition: "Condition"


@dataclass(frozen=True)
class Junction:
    operator: str
    """AND or OR."""
    conditions: tuple["Condition", ...]


Condition = ValueTest | Not | Junction


@dataclass(frozen=True)
class SegmentPattern:
    condition: Condition | None


@dataclass(frozen=True)
class Span:
    kind: str
    condition: Condition | None
    at: int


@dataclass(frozen=True)
class Edge:
    """Where a span begins or ends. It takes up no segment."""

    span: Span
    is_end: bool


@dataclass(frozen=True)
class Series:
    items: tuple["Pattern", ...]


@dataclass(frozen=True)
class Alternatives:
    items: tuple["Pattern", ...]


@dataclass(frozen=True)
class Repeat:
    item: "Pattern"
    least: int
    most: int


@dataclass(frozen=True)
class Filter:
    """The matches of `item` that lie `within` a match of `other`, or are `containing` one."""

    item: "Pattern"
    relation: str
    other: "Pattern"
    is_negated: bool


Pattern = SegmentPattern | Span | Edge | Series | Alternatives | Repeat | Filter


def parts(pattern: Pattern) -> Iterator[Pattern]:
    """A pattern and all that it holds. An edge does not count as holding its span."""
    yield pattern
    match pattern:
        case Series(items) | Alternatives(items):
            for item in items:
                yield from parts(item)
        case Repeat(item):
            yield from parts(item)
        case Filter(item, _, other):
            yield from parts(item)
            yield from parts(other)


def comparisons(condition: Condition | None) -> Iterator[ValueTest]:
    match condition:
        case ValueTest():
            yield condition
        case Not(inner):
            yield from comparisons(inner)
        case Junction(_, conditions):
            for inner in conditions:
                yield from comparisons(inner)


def spans_in(pattern: Pattern) -> Iterator[Span]:
    """The spans that a pattern names, whole or by an edge."""
    for part in parts(pattern):
        if isinstance(part, Span | Edge):
            yield part.span if isinstance(part, Edge) else part


def comparisons_in(pattern: Pattern) -> Iterator[tuple[str | None, ValueTest]]:
    """Each comparison, with the kind of span that it is about, or None for a segment."""
    for part in parts(pattern):
        if isinstance(part, SegmentPattern):
            yield from ((None, comparison) for comparison in comparisons(part.condition))
    for span in spans_in(pattern):
        yield from ((span.kind, comparison) for comparison in comparisons(span.condition))


def reach(pattern: Pattern) -> int:
    """The most segments and spans in a row that can bear on one match."""
    match pattern:
        case Series(items):
            return sum(map(reach, items))
        case Alternatives(items):
            return max(map(reach, items))
        case Repeat(item, _, most):
            return most * reach(item)
        case Filter(item, _, other):
            return reach(item) + reach(other)
    return 1


def matched_span(pattern: Pattern) -> str | None:
    """The kind of span that every match is, if there is one."""
    match pattern:
        case Span(kind):
            return kind
        case Filter(item):
            return matched_span(item)
        case Alternatives(items):
            kinds = set(map(matched_span, items))
            return kinds.pop() if len(kinds) == 1 else None
    return None


@dataclass(frozen=True)
class Query:
    pattern: Pattern
    strategy: str | None
    """One of Corpus Workbench's ways to choose among matches, or None to keep them all."""
