"""Results as lines for a terminal or a pipe, a batch at a time."""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from annotator.plumbing.strings import join, join_groups, map_labels
from annotator.search.concordance import CONCORDANCE
from annotator.viewing.visible import showable

_BOLD, _PLAIN = "\x1b[1;31m", "\x1b[0m"
_WIDEST_COLUMN = 60
_WHOLE = 2**31


def lines(batches: Iterable[pa.RecordBatch], columns: int | None = None) -> Iterator[str]:
    """On a terminal, which has so many `columns`, matches are coloured and their context is cut to fit.

    The first batch sets the widths. The text holds no control character but our own.
    """
    widths: list[int] = []
    for batch in filter(len, batches):
        if batch.schema == CONCORDANCE:
            place = join(map_labels(batch["doc_id"], showable), ":", batch["sentence"])
            cells = [place, *(_shown(batch[name]) for name in ("left", "match", "right"))]
            widths = widths or [_width(place), pc.max(pc.utf8_length(cells[1])).as_py()]
            yield _concordance(cells, widths, columns)
            continue
        cells = [
            _shown(column) if column.type == pa.string() else _figures(column) for column in batch.columns
        ]
        if not widths:
            headings = (pa.array([showable(name)]) for name in batch.schema.names)
            cells = list(map(pa.concat_arrays, zip(headings, cells, strict=True)))
            widths = list(map(_width, cells))
        padded = (
            (pc.utf8_rpad if type_ == pa.string() else pc.utf8_lpad)(column, width)
            for type_, column, width in zip(batch.schema.types, cells, widths, strict=True)
        )
        yield _text(pc.binary_join_element_wise(*padded, "  "))


def _concordance(cells: list[pa.Array], widths: list[int], columns: int | None) -> str:
    place, left, match, right = cells
    place_width, left_width = widths[0], min(widths[1], 2 * _WIDEST_COLUMN)
    opening, closing = " <", "> "
    if columns:
        room = max((columns - place_width - 20) // 2, 10)
        left_width, opening, closing = min(left_width, room), f" {_BOLD}", f"{_PLAIN} "
        left, right = pc.utf8_slice_codeunits(left, -room), pc.utf8_slice_codeunits(right, 0, room)
    padded = pc.utf8_rpad(place, place_width), "  ", pc.utf8_lpad(left, left_width)
    return _text(pc.ascii_rtrim(join(*padded, opening, match, closing, right), " "))


def _shown(values: pa.Array) -> pa.Array:
    """Text that can't break its line or command the terminal."""
    is_plain = pc.utf8_is_printable(values)
    if is_plain.false_count == 0:
        return values
    others = pc.invert(is_plain)
    return pc.replace_with_mask(
        values, others, map_labels(values.filter(others), lambda text: showable(text, _WHOLE))
    )


def _figures(values: pa.Array) -> pa.Array:
    style = ".2f" if pa.types.is_floating(values.type) else "d"
    return pa.array([format(value, style) for value in values.to_pylist()])


def _width(cells: pa.Array) -> int:
    return min(int(pc.max(pc.utf8_length(cells)).as_py()), _WIDEST_COLUMN)


def _text(rows: pa.Array) -> str:
    return str(join_groups(join(rows, "\n"), np.zeros(1, np.intp))[0].as_py())
