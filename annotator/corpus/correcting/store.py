"""A corpus's corrections. They lie in one file, so that a change to them is made whole or not at all."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from annotator.columns import TOKENS
from annotator.corpus import layout
from annotator.corpus.digests import id_key, text_digest
from annotator.corpus.storage import Storage
from annotator.corpus.tables import columns_with_confidence
from annotator.corpus.writer import Writer
from annotator.errors import UserError
from annotator.layers import LAYERS
from annotator.sentences.sentence import Token, field_of
from annotator.text.document import Document

Anchor = tuple[int, int]
"""The digests of a document's id and text."""

TOKEN_COLUMNS = ["start", "end", "token", "space_after", "normal", *columns_with_confidence(LAYERS)]

_SCHEMA = pa.schema(
    {
        "anchors": pa.list_(pa.list_(pa.uint64())),
        "before": pa.string(),
        "text": pa.string(),
        "after": pa.string(),
        "columns": pa.list_(pa.string()),
        "tokens": pa.list_(pa.struct({field_of(name): TOKENS.field(name).type for name in TOKEN_COLUMNS})),
    }
)


@dataclass(frozen=True)
class Correction:
    """One sentence. Its text and what stood on each side find it again in a document that was edited."""

    before: str
    text: str
    after: str
    columns: list[str]
    """Those that the user gave. In the others, the model's values replace these whenever it runs."""
    tokens: list[Token]


class Corrections:
    """Each has the anchors of every version of its document. The newest come last."""

    def __init__(self, storage: Storage) -> None:
        self.is_stored = storage.exists(layout.CORRECTIONS)
        self._rows = pa.Table.from_batches([], _SCHEMA)  # `empty_table` would import pandas.
        if self.is_stored:
            content = pa.BufferReader(storage.read(layout.CORRECTIONS))
            try:
                self._rows = pq.ParquetFile(content, page_checksum_verification=True).read(use_threads=False)
            except (OSError, pa.ArrowException) as error:
                raise missing_corrections(storage) from error
        self._index()

    @staticmethod
    def count(storage: Storage) -> int:
        """How many sentences are stored, from the file's footer alone."""
        with suppress(OSError, pa.ArrowException), storage.open(layout.CORRECTIONS) as file:
            return int(pq.read_metadata(file).num_rows)
        return 0

    def __len__(self) -> int:
        return len(self._rows)

    def of(self, document: Document) -> list[Correction]:
        return list(self.numbered(document).values())

    def numbered(self, document: Document) -> dict[int, Correction]:
        by_text = self._numbers.get(id_key(document.id)) if self._numbers else None
        numbers = by_text.get(text_digest(document.text)) if by_text else None
        if not numbers:
            return {}
        rows = self._rows.take(numbers).drop_columns(["anchors", "tokens"]).to_pylist()
        tokens = self._rows["tokens"].take(numbers).to_pylist()
        return {
            number: Correction(**row, tokens=[Token(**token) for token in own])
            for number, row, own in zip(numbers, rows, tokens, strict=True)
        }

    def replace(
        self, writer: Writer, dropped: Collection[int], added: Collection[tuple[Anchor, Correction]] = ()
    ) -> None:
        rows: list[dict[str, Any]] = [
            asdict(correction) | {"anchors": [anchor]} for anchor, correction in added
        ]
        kept = self._rows.filter(~np.isin(np.arange(len(self)), list(dropped)))
        self._store(writer, pa.concat_tables([kept, pa.Table.from_pylist(rows, _SCHEMA)]))

    def forget(self, writer: Writer, is_removed: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> None:
        """Delete those of documents that are taken down, in whichever version."""
        owners = [number for number, anchors in enumerate(self._anchors) for _ in anchors]
        ids, texts = np.array([each for own in self._anchors for each in own], np.uint64).reshape(-1, 2).T
        if dropped := set(np.array(owners, np.int64)[is_removed(ids, texts)].tolist()):
            self.replace(writer, dropped)

    @contextmanager
    def following(self, writer: Writer, successors: Mapping[Anchor, Anchor]) -> Iterator[None]:
        """For the change of plan that gives documents other ids or texts. Meanwhile both anchors hold.

        An earlier text stays an anchor, so that its takedown finds these words too.
        """
        before = self._anchors
        moved = [[successors[each] for each in own if each in successors] for own in before]
        self._anchor(writer, [[*own, *new] for own, new in zip(before, moved, strict=True)])
        yield
        left = {old for old, new in successors.items() if old[1] == new[1]}
        kept = [[each for each in own if each not in left] for own in before]
        self._anchor(writer, [[*own, *new] for own, new in zip(kept, moved, strict=True)])

    @property
    def ids(self) -> np.ndarray:
        """The digests of the ids that corrected documents have had, in ascending order."""
        return np.array(sorted(self._numbers), np.uint64)

    def _anchor(self, writer: Writer, anchors: list[list[Anchor]]) -> None:
        anchors = [list(dict.fromkeys(own)) for own in anchors]
        if anchors != self._anchors:
            field = _SCHEMA.field("anchors")
            self._store(writer, self._rows.set_column(0, field, pa.array(anchors, field.type)))

    def _store(self, writer: Writer, rows: pa.Table) -> None:
        sink = pa.BufferOutputStream()
        pq.write_table(rows, sink, compression="zstd", write_page_checksum=True)
        writer.publish({layout.CORRECTIONS: bytes(sink.getvalue())})
        self._rows, self.is_stored = rows, True
        self._index()

    def _index(self) -> None:
        self._anchors = [[(key, text) for key, text in own] for own in self._rows["anchors"].to_pylist()]
        self._numbers: dict[int, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
        for number, anchors in enumerate(self._anchors):
            for key, text in anchors:
                self._numbers[key][text].append(number)


def missing_corrections(storage: Storage) -> UserError:
    return UserError(
        f"{storage}/{layout.CORRECTIONS} is missing or damaged, and corrections would be lost: "
        "restore it from a copy, or delete it and run `annotator update --allow-loss`"
    )
