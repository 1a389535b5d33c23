"""The matches of a query, against a matcher that tries everything."""

import random
import re
from functools import cache

import pytest
from exports_support import document, make_corpus, random_sentence, sentences_of

from annotator.search import windows
from annotator.search.parsing import parse
from annotator.search.query import (
    Alternatives,
    Edge,
    Filter,
    Not,
    Repeat,
    SegmentPattern,
    Series,
    Span,
    ValueTest,
)
from annotator.search.results import search
from annotator.trees.entities import to_spans


@cache
def shards():
    generator = random.Random(3)

    def paragraph():
        return [random_sentence(generator) for _ in range(generator.randint(1, 3))]

    def text(name):
        return document(name, [paragraph(), paragraph()], {"genre": generator.choice(["news", "prose"])})

    return [[text("a"), document("empty", []), text("b"), text("c")], [], [text("d")], [text("e"), text("f")]]


class Enumerator:
    """Matches are pairs of rows. Spans with one range count as often as they occur."""

    def __init__(self):
        self.rows = [row | {"word": row["token"]} for rows in sentences_of(shards()) for row in rows]
        self.spans = {"s": [], "p": [], "doc": [], "ne": []}
        metadata = {row["doc_id"]: row["metadata"] for shard in shards() for row, _ in shard}
        for kind, keys in {
            "s": ("doc_id", "sentence"),
            "p": ("doc_id", "paragraph"),
            "doc": ("doc_id",),
        }.items():
            places = [[row[key] for key in keys] for row in self.rows]
            for first, place in enumerate(places):
                if places.index(place) == first:
                    genre = "news" if "news" in metadata[place[0]] else "prose"
                    self.spans[kind].append((first, first + places.count(place), {"genre": genre}))
        for first, end, _ in self.spans["s"]:
            for entity in to_spans(row["ne"] for row in self.rows[first:end]):
                self.spans["ne"].append((first + entity.start, first + entity.end, {"type": entity.type}))

    def holds(self, condition, values):
        if condition is None or isinstance(condition, ValueTest):
            return not condition or bool(re.fullmatch(condition.value, values[condition.attribute]))
        if isinstance(condition, Not):
            return not self.holds(condition.condition, values)
        return {"AND": all, "OR": any}[condition.operator](
            self.holds(c, values) for c in condition.conditions
        )

    def matches(self, pattern):
        empty = {(row, row) for row in range(len(self.rows) + 1)}
        match pattern:
            case SegmentPattern(condition):
                return [(i, i + 1) for i, row in enumerate(self.rows) if self.holds(condition, row)]
            case Span(kind, condition):
                return [(first, end) for first, end, own in self.spans[kind] if self.holds(condition, own)]
            case Edge(span, is_end):
                return {(end, end) if is_end else (first, first) for first, end in self.matches(span)}
            case Alternatives(items):
                return {found for item in items for found in self.matches(item)}
            case Series(items):
                found = empty
                for item in items:
                    found = followed(found, self.matches(item))
                return found
            case Repeat(item, least, most):
                steps, grown = self.matches(item), [empty]
                while len(grown) <= most:
                    grown.append(followed(grown[-1], steps))
                return set().union(*grown[least:])
            case Filter(item, relation, other, is_negated):
                others = self.matches(other)

                def is_related(first, end):
                    if relation == "within":
                        return any(a <= first and end <= b for a, b in others)
                    return any(first <= a and b <= end for a, b in others)

                return [found for found in self.matches(item) if is_related(*found) != is_negated]

    def lines(self, text):
        query = parse(text)
        found = sorted((first, end) for first, end in self.matches(query.pattern) if first < end)
        if query.strategy:
            ends = dict(found if query.strategy == "longest" else reversed(found))
            gives_way = {
                "standard": lambda one, other: other[1] == one[1] and other[0] < one[0],
                "shortest": lambda one, other: one[0] < other[0] and other[1] <= one[1],
                "longest": lambda one, other: other[0] < one[0] and one[1] <= other[1],
            }[query.strategy]
            found = sorted(
                one for one in ends.items() if not any(gives_way(one, two) for two in ends.items())
            )
        return [
            (
                self.rows[first]["doc_id"],
                self.rows[first]["start"],
                "".join(r["word"] for r in self.rows[first:end]),
            )
            for first, end in found
        ]


def followed(matches, steps):
    ends = {}
    for first, end in steps:
        ends.setdefault(first, []).append(end)
    return {(first, end) for first, middle in matches for end in ends.get(middle, [])}


def lines(corpus, query):
    rows = search(corpus, query, context=0).to_pylist()
    return [(row["doc_id"], row["start"], re.sub("[ ¶]", "", row["match"])) for row in rows]


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return make_corpus(tmp_path_factory.mktemp("matching") / "corpus", shards())


@pytest.mark.parametrize(
    "query",
    [
        '[] [word="kot" | word="ma"] [word!="ż.*" & !(word="ma")]',
        '"kot" []{0,3} "ma"? "żółw"',
        '"kot"+ [word!="kot"]* "kot" within <s/>',
        '("kot" "ma" | "żółw"? </s>){2,3} []',
        '<s> [] | [] </p> [] | [] </doc> <doc genre="news"> []',
        '[] <ne type="date"/>{1,2} ([] !within <ne/>)',
        '<ne/> containing ([] []) !containing "żółw" "kot"',
        '"ma" [] within (<p/> containing <ne type="date"/> "kot") within <doc genre="prose"/>',
        '"kot" within "ma" []{1,4} "ma"',
        '(?standard) "kot"* []{0,2} "ma"',
        '(?shortest) "kot" []{0,6} "ma"+',
        '(?longest) "kot"+ []? "ma"+ within s',
    ],
)
def test_windows_of_any_size_give_every_match_once(corpus, query, monkeypatch):
    monkeypatch.setattr(windows, "WINDOW_ROWS", 50)
    expected = Enumerator().lines(query)
    assert len(expected) > 1
    assert lines(corpus, query) == expected
