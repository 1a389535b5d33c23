"""A frequency table, which DuckDB sums up over the windows."""

from collections.abc import Iterable, Iterator, Sequence

import pyarrow as pa

from annotator.plumbing.strings import Picked, Rows, join
from annotator.search.checking import Key
from annotator.search.concordance import joined
from annotator.search.database import BATCH_ROWS, Database
from annotator.search.rows import spread_column
from annotator.search.windows import Window

_NUMBER_OR_DATE = r"(-?[0-9]+([-.:T ][0-9]+)*)?"


def frequency_schema(keys: Sequence[Key]) -> pa.Schema:
    rates = (
        [("segments", pa.int64()), ("per_million", pa.float64())]
        if any(key.is_metadata for key in keys)
        else []
    )
    return pa.schema([*((key.heading, pa.string()) for key in keys), ("count", pa.int64()), *rates])


class Frequencies:
    """`counts` gathers the matches by all the keys, and `sizes` the segments by those of the metadata.

    The columns are numbered, as their headings are the user's text.
    """

    def __init__(self, database: Database, keys: Sequence[Key]) -> None:
        # A cursor of its own, since the matches are still being read from the other.
        self._database = database.cursor()
        self._schema = frequency_schema(keys)
        self._keys = {f"key_{number}": key for number, key in enumerate(keys)}
        self._metadata = {name: key for name, key in self._keys.items() if key.is_metadata}
        for table, names in (("counts", self._keys), ("sizes", self._metadata)):
            columns = "".join(f"{name} VARCHAR, " for name in names)
            self._database.execute(f"CREATE OR REPLACE TABLE {table} ({columns}n BIGINT)")

    def add(self, window: Window, matches: Iterable[tuple[Rows, Rows, Rows]]) -> None:
        """`matches` are batches of the columns `first`, `next` and `span`."""
        for first, next_, span in matches:
            values = {name: _values(window, key, first, next_, span) for name, key in self._keys.items()}
            self._count("counts", pa.table(values))
        if self._metadata:
            own = window.rows.slice(window.start, window.stop - window.start)
            self._count("sizes", pa.table({name: own[_column(key)] for name, key in self._metadata.items()}))

    def batches(self) -> Iterator[pa.RecordBatch]:
        """The commonest come first. Years and dates alone are in their own order."""
        keys, metadata = ", ".join(self._keys), ", ".join(self._metadata)
        sql = f"SELECT {keys}, sum(n) AS n FROM counts GROUP BY ALL"
        order = f"n DESC, {keys}"
        if self._metadata:
            # By metadata alone, a value with no match has its row too.
            is_whole = len(self._metadata) == len(self._keys)
            sql = (
                f"SELECT {keys}, coalesce(n, 0) AS n, size, round(1e6 * coalesce(n, 0) / size, 2) "
                f"FROM (SELECT {metadata}, sum(n) AS size FROM sizes GROUP BY ALL) "
                f"{'LEFT' if is_whole else 'INNER'} JOIN ({sql}) USING ({metadata})"
            )
            if is_whole and self._are_numbers_or_dates():
                order = ", ".join(
                    f"try_cast(regexp_extract({name}, '^-?[0-9]+') AS DOUBLE), {name}" for name in self._keys
                )
        ordered = self._database.sql(f"SELECT * FROM ({sql}) ORDER BY {order}")
        for batch in ordered.to_arrow_reader(BATCH_ROWS):
            yield batch.rename_columns(self._schema.names).cast(self._schema)

    def _count(self, table: str, values: pa.Table) -> None:
        self._database.register("found", values)
        self._database.execute(f"INSERT INTO {table} SELECT *, count(*) FROM found GROUP BY ALL")

    def _are_numbers_or_dates(self) -> bool:
        others = " OR ".join(f"NOT regexp_full_match({name}, $1)" for name in self._keys)
        return not self._database.sql(
            f"FROM sizes WHERE {others} LIMIT 1", params=[_NUMBER_OR_DATE]
        ).fetchall()


def _column(key: Key) -> str:
    return spread_column(key.kind, key.attribute) if key.kind else key.attribute


def _values(window: Window, key: Key, first: Rows, next_: Rows, span: Rows) -> pa.Array:
    if key.is_metadata:
        values, index = window.values(_column(key))
        return join(Picked(values, index[first]))
    if key.kind:
        return window.spans(key.kind)[key.attribute].take(span)
    return joined(window.values(key.attribute), first, next_)
