"""A query as SQL over one window.

Every pattern becomes a relation of matches: the row `first`, the row `next` that follows the match, and the
`span` that the match is, if it is one. The SQL holds only numbers and names made here. Users' values are
parameters of `satisfies`, whose answers come in as columns of booleans.
"""

from itertools import groupby

import numpy as np
import pyarrow as pa

from annotator.search.database import Database, is_set, satisfies
from annotator.search.query import (
    Alternatives,
    Condition,
    Edge,
    Filter,
    Junction,
    Not,
    Pattern,
    Query,
    Repeat,
    SegmentPattern,
    Series,
    Span,
    ValueTest,
    matched_span,
    spans_in,
)
from annotator.search.windows import Window

# Corpus Workbench's strategies: each keeps one match for a start, and then drops some that share segments.
_EARLIER = "OVER (ORDER BY first ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)"
_LATER = "OVER (ORDER BY first DESC ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)"
_STRATEGIES = {
    "standard": ("ASC", "first = min(first) OVER (PARTITION BY next)"),
    "shortest": ("ASC", f"coalesce(next < min(next) {_LATER}, true)"),
    "longest": ("DESC", f"coalesce(next > max(next) {_EARLIER}, true)"),
}


def matches_sql(database: Database, window: Window, query: Query) -> str:
    """The matches that begin in the window's own rows. The SQL holds until the next call."""
    matcher = _Matcher(database, window)
    sql = f"SELECT * FROM ({matcher.matches(query.pattern)}) WHERE next > first"
    if query.strategy:
        direction, condition = _STRATEGIES[query.strategy]
        # Of several spans with one range, the first is the outermost.
        ranked = f"row_number() OVER (PARTITION BY first ORDER BY next {direction}, span)"
        ends = f"SELECT * FROM ({sql}) QUALIFY {ranked} = 1"
        sql = f"SELECT * FROM ({ends}) QUALIFY {condition}"
    matcher.register()
    return f"SELECT * FROM ({sql}) WHERE first >= {window.start} AND first < {window.stop}"


class _Matcher:
    """The table `segments` has a row `i` for each segment, and one more for the end.

    A `stop` is an expression over that table: the row that a match which begins at `i` must not pass.
    """

    def __init__(self, database: Database, window: Window) -> None:
        self._database = database
        self._window = window
        self._end = len(window)
        self._segments = {"i": pa.array(np.arange(self._end + 1, dtype=np.int32))}
        self._spans: dict[str, dict[str, pa.Array]] = {}

    def register(self) -> None:
        for name, columns in {"segments": self._segments, **self._spans}.items():
            self._database.register(name, pa.table(columns))

    def matches(self, pattern: Pattern, stop: str | None = None) -> str:
        stop = stop or str(self._end)
        match pattern:
            case Span() | Edge():
                return self._spans_sql(pattern, stop)
            case Alternatives(items):
                span = "span" if matched_span(pattern) else "0 AS span"
                options = (f"SELECT first, next, {span} FROM ({self.matches(item, stop)})" for item in items)
                return " UNION ".join(options)
            case Filter():
                return self._filtered(pattern, stop)
        items = pattern.items if isinstance(pattern, Series) else (pattern,)
        return f"SELECT first, next, 0 AS span FROM ({self._series(items, stop)})"

    def _spans_sql(self, pattern: Span | Edge, stop: str) -> str:
        span = next(spans_in(pattern))
        table = f"{span.kind}_spans"
        if table not in self._spans:
            spans = self._window.spans(span.kind)
            first, length = (np.asarray(spans[name]).astype(np.int32) for name in ("<first>", "<length>"))
            columns = {"first": first, "next": first + length, "span": np.arange(len(spans), dtype=np.int32)}
            self._spans[table] = {name: pa.array(values) for name, values in columns.items()}
        sql = f"SELECT first, next, span FROM {table} WHERE {self._condition(span.condition, span.kind)}"
        if isinstance(pattern, Edge):
            edge = "next" if pattern.is_end else "first"
            sql = f"SELECT DISTINCT {edge} AS first, {edge} AS next, 0 AS span FROM ({sql})"
        return sql if stop == str(self._end) else _where(sql, f"next <= {stop}")

    def _filtered(self, pattern: Filter, stop: str) -> str:
        other = self.matches(pattern.other)
        if pattern.relation == "containing":
            soonest = self._soonest(f"SELECT first, min(next) FROM ({other}) GROUP BY first")
            return _where(
                self.matches(pattern.item, stop), f"next {'<' if pattern.is_negated else '>='} {soonest}"
            )
        ends = self._by_row(f"SELECT first, max(next) FROM ({other}) GROUP BY first", -1)
        farthest = self._add(np.maximum.accumulate(ends))
        if pattern.is_negated:
            return _where(self.matches(pattern.item, stop), f"next > {farthest}")
        return self.matches(pattern.item, f"least({stop}, {farthest})")

    def _series(self, items: tuple[Pattern, ...], stop: str) -> str:
        """Matches grow from left to right, from an empty one at every row. They carry their `stop`."""
        start = f"SELECT i AS first, i AS next, {stop} AS stop FROM segments"
        sql, is_single = start, True
        for are_segments, run in groupby(items, lambda item: isinstance(item, SegmentPattern)):
            for step in [Series(tuple(run))] if are_segments else run:
                # At the start a match is at its own row, and needs no join to see it.
                rows = f"(SELECT *, i AS first, i AS next, {stop} AS stop FROM segments)"
                rows = rows if sql is start else f"({sql}) JOIN segments ON i = next"
                if isinstance(step, Series) and are_segments:
                    sql = self._segments_step(rows, step)
                    continue
                if isinstance(step, Repeat) and isinstance(step.item, SegmentPattern):
                    sql = self._run_step(
                        rows if step.item.condition else f"({sql})", step, step.item.condition
                    )
                    may_repeat = not is_single
                else:
                    sql, may_repeat = self._general_step(sql, step), True
                sql, is_single = f"SELECT DISTINCT * FROM ({sql})" if may_repeat else sql, False
        return sql

    def _segments_step(self, rows: str, run: Series) -> str:
        """Segments in a row are one scan, over columns that are shifted by each one's place."""
        segments = [item for item in run.items if isinstance(item, SegmentPattern)]
        conditions = [self._condition(each.condition, None, shift) for shift, each in enumerate(segments)]
        end = f"next + {len(segments)}"
        holds = " AND ".join([*conditions, f"{end} <= stop"])
        return f"SELECT first, {end} AS next, stop FROM {rows} WHERE {holds}"

    def _run_step(self, rows: str, repeat: Repeat, condition: Condition | None) -> str:
        """A gap, or a repeated segment: a match may end anywhere up to the first segment that fails."""
        limit = f"least(next + {repeat.most}, stop)"
        if condition:
            failing = f"SELECT i, i FROM segments WHERE NOT {self._condition(condition, None)}"
            limit = f"least({limit}, {self._soonest(failing)})"
        low = f"next + {repeat.least}"
        ends = f"unnest(generate_series({low}, {limit}))::INTEGER"
        return f"SELECT first, {ends} AS next, stop FROM {rows} WHERE {low} <= {limit}"

    def _general_step(self, sql: str, pattern: Pattern) -> str:
        joined = "AS so_far JOIN step ON step.first = so_far.next AND step.next <= so_far.stop"
        longer = "so_far.first, step.next, so_far.stop"
        if not isinstance(pattern, Repeat):
            return f"WITH step AS ({self.matches(pattern)}) SELECT {longer} FROM ({sql}) {joined}"
        return (
            f"WITH RECURSIVE step AS MATERIALIZED ({self.matches(pattern.item)}), "
            f"grown(first, next, stop, times) AS (SELECT first, next, stop, 0 FROM ({sql}) UNION "
            f"SELECT {longer}, times + 1 FROM grown {joined} "
            f"WHERE times < {pattern.most} AND (step.next > step.first OR times < {pattern.least})) "
            f"SELECT first, next, stop FROM grown WHERE times >= {pattern.least}"
        )

    def _condition(self, condition: Condition | None, kind: str | None, shift: int = 0) -> str:
        match condition:
            case Not(inner):
                return f"(NOT {self._condition(inner, kind, shift)})"
            case Junction(operator, conditions):
                return f"({f' {operator} '.join(self._condition(each, kind, shift) for each in conditions)})"
            case ValueTest(attribute) if kind is None:
                values, index = self._window.values(attribute)
                holds = satisfies(self._database, condition, values, is_set=is_set(kind, attribute))
                shifted = pa.array(holds).take(index[shift:])
                return self._add(pa.concat_arrays([shifted, pa.repeat(False, self._end + 1 - len(shifted))]))
            case ValueTest(attribute) if kind:
                coded = self._window.spans(kind)[attribute].combine_chunks().dictionary_encode()
                holds = satisfies(self._database, condition, coded.dictionary, is_set=False)
                return self._add(holds.take(np.asarray(coded.indices)), self._spans[f"{kind}_spans"])
        return "true"

    def _soonest(self, sql: str) -> str:
        """A column with the least value that `sql` gives for each row or any later one."""
        return self._add(np.minimum.accumulate(self._by_row(sql, self._end + 1)[::-1])[::-1])

    def _by_row(self, sql: str, otherwise: int) -> np.ndarray:
        self.register()
        rows, values = map(np.asarray, self._database.sql(sql).to_arrow_table().columns)
        column = np.full(self._end + 1, otherwise, np.int32)
        is_inside = rows <= self._end
        column[rows[is_inside]] = values[is_inside]
        return column

    def _add(self, values: np.ndarray | pa.Array, table: dict[str, pa.Array] | None = None) -> str:
        table = self._segments if table is None else table
        name = f"column_{len(table)}"
        table[name] = pa.array(values)
        return name


def _where(matches: str, condition: str) -> str:
    """The matches that meet a condition on their first row."""
    return f"SELECT first, next, span FROM ({matches}) JOIN segments ON i = first WHERE {condition}"
