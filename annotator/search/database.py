"""DuckDB, shut in: it reads only the Arrow tables that it is handed, and takes users' text only as values."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

import duckdb
import numpy as np
import pyarrow as pa

from annotator.errors import UserError
from annotator.exports.rendering.attributes import SETS
from annotator.plumbing.processes import count_cores
from annotator.search.expressions import translate
from annotator.search.query import ORDERS, QueryError, ValueTest

Database = duckdb.DuckDBPyConnection

NONE = "_"
"""The value of an attribute that does not apply, as in the exports."""

BATCH_ROWS = 8192
MEMORY_LIMIT = "1GB"
DISK_LIMIT = "10GB"
_MOST_THREADS = 4


def count_threads() -> int:
    return min(count_cores(), _MOST_THREADS)


@contextmanager
def connect() -> Iterator[Database]:
    """What does not fit in its memory goes to a folder in the system's temporary one."""
    settings: dict[str, str | bool | int | float | list[str]] = {
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
        "python_enable_replacements": False,
        "memory_limit": MEMORY_LIMIT,
        "max_temp_directory_size": DISK_LIMIT,
        "threads": count_threads(),
    }
    with (
        tempfile.TemporaryDirectory(prefix="annotator-search-") as folder,
        duckdb.connect(config=settings | {"temp_directory": folder}) as database,
    ):
        database.execute("SET enable_progress_bar = false; SET enable_external_access = false")
        try:
            yield database
        except duckdb.OutOfMemoryException as error:
            raise UserError(
                f"the query needs over {MEMORY_LIMIT} of memory or {DISK_LIMIT} in {tempfile.gettempdir()}: "
                "give its gaps and repeats lower bounds, or add `within <s/>`"
            ) from error
        except RuntimeError as error:
            # This is how DuckDB reports Ctrl-C during a statement.
            if str(error) == "Query interrupted":
                raise KeyboardInterrupt from None
            raise


def satisfies(database: Database, comparison: ValueTest, values: pa.Array, *, is_set: bool) -> np.ndarray:
    """For each value, whether the comparison holds. A set is its members with bars between them."""
    database.register("labels", pa.table({"label": values}))
    if comparison.sign in ORDERS:
        sql, parameter = f"try_cast(label AS DOUBLE) {comparison.sign} $1::DOUBLE", comparison.value
    else:
        sql, parameter = _matching(comparison, is_set), translate(comparison)
    try:
        found = database.sql(
            f"SELECT coalesce({sql}, false) FROM labels", params=[parameter]
        ).to_arrow_table()
    except duckdb.InvalidInputException as error:
        reason = str(error).removeprefix("Invalid Input Error: ").partition(": ")[0].splitlines()[0]
        raise QueryError(f"this is not a regular expression ({reason})", comparison.value_at) from None
    return np.asarray(found[0], bool)


def is_set(kind: str | None, attribute: str) -> bool:
    return kind is None and attribute in SETS


def _matching(comparison: ValueTest, is_set: bool) -> str:
    def matches(text: str) -> str:
        if "d" in comparison.flags:
            return f"regexp_full_match(strip_accents({text}), strip_accents($1))"
        return f"regexp_full_match({text}, $1)"

    member = f"list_contains([{matches('member')} FOR member IN string_split(label, '|')], true)"
    if comparison.sign == "contains":
        return f"label <> '{NONE}' AND {member}"
    # Manatee takes a set both as its members and as one value.
    return f"{matches('label')} OR {member}" if is_set else matches("label")
