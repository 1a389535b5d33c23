"""A search from start to end: check the query, read the shards, match each window, and give the rows."""

import os
import unicodedata
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from annotator.corpus.reader import Corpus
from annotator.errors import UserError
from annotator.exports.selection import Selection
from annotator.plumbing.figures import counted
from annotator.plumbing.processes import in_order
from annotator.plumbing.progress import OnProgress
from annotator.plumbing.strings import Rows
from annotator.search import concordance
from annotator.search.checking import Checker, Key
from annotator.search.database import BATCH_ROWS, Database, connect, count_threads
from annotator.search.frequencies import Frequencies, frequency_schema
from annotator.search.matching import matches_sql
from annotator.search.mistakes import located
from annotator.search.parsing import parse
from annotator.search.query import LONG_SPANS, Query, reach, spans_in
from annotator.search.rows import Needs, read_rows
from annotator.search.windows import WINDOW_ROWS, Window, windows

CONTEXT = 8
MOST_CONTEXT = 1000
COUNT = pa.schema([("count", pa.int64())])

# Each batch of matches is added to a frequency table by a statement of its own.
_COUNTED_ROWS = 2**16
_MOST_SHARDS_AHEAD = 8

Location = str | os.PathLike[str] | Corpus


def search(
    corpus: Location,
    query: str,
    *,
    by: str | Sequence[str] = (),
    where: str | Sequence[str] = (),
    count: bool = False,
    limit: int | None = None,
    context: int = CONTEXT,
) -> pa.Table:
    """A query's concordance; with `by`, its frequency table; with `count`, one row that counts it.

    The options are those of `annotator search`. A mistake raises UserError, and each note is a warning.
    """
    with searching(corpus, query, by=by, where=where, count=count, context=context) as found:
        for note in found.notes:
            warnings.warn(note, stacklevel=2)
        return pa.Table.from_batches(found.batches(limit), found.schema)


@contextmanager
def searching(
    corpus: Location,
    query: str,
    *,
    by: str | Sequence[str] = (),
    where: str | Sequence[str] = (),
    count: bool = False,
    context: int = CONTEXT,
    offsets: bool = True,
    progress: OnProgress = lambda stage, done, total: None,
) -> Iterator["Search"]:
    """Like `search`, for results too large to hold: its `batches()` give a few thousand rows at a time.

    Without `offsets`, a concordance is a little quicker, and its `start` and `end` are null.
    """
    names = [
        unicodedata.normalize("NFC", name.strip()) for name in (by.split(",") if isinstance(by, str) else by)
    ]
    if count and names:
        raise UserError("give --count or --by, not both")
    if not 0 <= context <= MOST_CONTEXT:
        raise UserError(f"--context takes from 0 to {MOST_CONTEXT:,} segments")
    selection = Selection([where] if isinstance(where, str) else where)
    corpus = corpus if isinstance(corpus, Corpus) else Corpus.open(corpus)
    with connect() as database, ThreadPoolExecutor(count_threads()) as pool, located(query):
        parsed = parse(query)
        checker = Checker(corpus, database, selection)
        checker.check(parsed.pattern)
        keys = [checker.key(name, parsed.pattern) for name in dict.fromkeys(names)]
        if not corpus.finished:
            done = counted(len(corpus.shards), "shard")
            checker.notes.append(f"the job that writes {corpus.storage} has not finished: it has done {done}")
        if not (count or keys):
            checker.needs.stored = concordance.STORED + (concordance.OFFSETS if offsets else ())
            checker.needs.attributes.add("word")
        pieces = _read(corpus, checker.needs, pool, progress)
        yield Search(database, parsed, pieces, keys, None if count or keys else context, checker.notes)


def _read(corpus: Corpus, needs: Needs, pool: Executor, progress: OnProgress) -> Iterator[pa.Table]:
    """The shards' rows. About a window of them is read ahead, while DuckDB matches the one before."""
    largest = max((shard.counts.segments for shard in corpus.shards), default=0)
    ahead = min(max(WINDOW_ROWS // (2 * largest + 1), 1), _MOST_SHARDS_AHEAD)
    futures = (pool.submit(read_rows, shard, needs) for shard in corpus.shards)
    done = 0
    for shard, rows in zip(corpus.shards, in_order(futures, lambda: ahead), strict=True):
        done += shard.counts.segments
        progress("Searching", done, corpus.counts.segments)
        if rows is not None:
            yield rows


@dataclass
class Search:
    """A checked query, which can be run once."""

    database: Database
    query: Query
    pieces: Iterator[pa.Table]
    keys: list[Key]
    context: int | None
    """None unless the result is a concordance."""
    notes: list[str]
    is_cut_short: bool = False
    """Whether `batches` stopped at its limit with rows left."""

    @property
    def schema(self) -> pa.Schema:
        if self.keys:
            return frequency_schema(self.keys)
        return COUNT if self.context is None else concordance.CONCORDANCE

    def batches(self, limit: int | None = None) -> Iterator[pa.RecordBatch]:
        if limit is not None and limit < 1:
            raise UserError("--limit takes a number from 1")
        left = limit
        for batch in self._rows():
            if left is not None and len(batch) > left:
                self.is_cut_short = True
                yield batch[:left]
                return
            left = None if left is None else left - len(batch)
            yield batch

    def _rows(self) -> Iterator[pa.RecordBatch]:
        if self.keys:
            frequencies = Frequencies(self.database, self.keys)
            for window, sql in self._windows():
                frequencies.add(window, self._matches(sql, _COUNTED_ROWS))
            yield from frequencies.batches()
        elif self.context is None:
            counts = (self.database.sql(f"SELECT count(*) FROM ({sql})") for _, sql in self._windows())
            yield pa.record_batch([[sum(count.fetchall()[0][0] for count in counts)]], schema=COUNT)
        else:
            for window, sql in self._windows():
                lines = concordance.Concordance(window, self.context)
                for first, next_, _ in self._matches(f"{sql} ORDER BY first, next, span", BATCH_ROWS):
                    yield lines.lines(first, next_)

    def _windows(self) -> Iterator[tuple[Window, str]]:
        """Each with the SQL of its matches."""
        pattern = self.query.pattern
        margin = reach(pattern) + (self.context or 0) + 1
        whole_documents = any(span.kind in LONG_SPANS for span in spans_in(pattern))
        for window in windows(self.pieces, margin, whole_documents=whole_documents):
            yield window, matches_sql(self.database, window, self.query)

    def _matches(self, sql: str, n_rows: int) -> Iterator[tuple[Rows, Rows, Rows]]:
        for batch in self.database.sql(sql).to_arrow_reader(n_rows):
            first, next_, span = (np.asarray(column, np.intp) for column in batch.columns)
            yield first, next_, span
