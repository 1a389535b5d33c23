"""A portion's records from the corpus's own tables, for when its input is gone."""

from collections import defaultdict, deque
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from itertools import accumulate
from typing import Any

import numpy as np

from annotator.corpus.digests import file_digests, id_key, text_digest
from annotator.corpus.layout import COPY, CRASHED, DETAILS, LOST, REMOVED, REPEATED_ID
from annotator.corpus.plan import Plan, Portion
from annotator.corpus.reader import stored_table
from annotator.corpus.removing.takedowns import Removals
from annotator.corpus.shard_input import NO_POSITION, record_of
from annotator.corpus.storage import Storage
from annotator.corpus.tables import completed, segment_spans
from annotator.inputs import Record, Reject
from annotator.text.document import Span


@dataclass
class Salvaged:
    """A record that the tables lack is a reject with the reason `lost`."""

    items: list[Record | Reject] = field(default_factory=list)
    n_missing: int = 0
    n_outdated: int = 0  # Stored documents of the source that the portion no longer has.


class PortionRows:
    """The plan's rows for a portion. It holds those of a few steps at a time."""

    def __init__(self, storage: Storage, plan: Plan) -> None:
        self._plan = plan
        self._step_rows = lru_cache(maxsize=4)(partial(plan.step_rows, storage))
        self._n_steps = 0
        self._places: dict[tuple[int, int], tuple[int, int]] = {}

    def of(self, portion: Portion) -> np.ndarray:
        if self._n_steps != len(self._plan.steps):
            self._n_steps, self._places = len(self._plan.steps), self._find_places()
        step, first = self._places[portion.shard, portion.source]
        return self._step_rows(step)[first : first + portion.count]

    def _find_places(self) -> dict[tuple[int, int], tuple[int, int]]:
        """For a shard and a source, the step that has their portion, and where its rows begin there."""
        places = {}
        for number, step in enumerate(self._plan.steps):
            firsts = accumulate((portion.count for portion in step.portions), initial=0)
            for portion, first in zip(step.portions, firsts, strict=False):
                places[portion.shard, portion.source] = number, first
        return places


class Salvage:
    """Holds one shard's tables at a time."""

    def __init__(self, storage: Storage, plan: Plan, removals: Removals) -> None:
        self._storage, self._plan, self._removals = storage, plan, removals
        self._shard: int | None = None
        self._rows = PortionRows(storage, plan)
        self._spans: dict[str, list[list[Span]]] | None = None

    def of(self, portion: Portion) -> Salvaged:
        if portion.shard != self._shard:
            self._open(portion.shard)
        found, name = Salvaged(), self._plan.sources[portion.source].name
        rows = self._rows.of(portion)
        for row, is_removed in zip(rows, self._removals.hit(rows["id"], rows["text"]), strict=True):
            reason = (
                COPY if row["is_copy"] else REPEATED_ID if row["is_repeat"] else REMOVED * int(is_removed)
            )
            key = int(row["file"]), int(row["id"])
            if (
                not reason
                and key in self._documents
                and text_digest(self._documents[key]["text"]) == row["text"]
            ):
                found.items.append(self._record(self._documents.pop(key), bool(row["is_segmented"])))
                continue
            rejects = self._rejects[key] or self._lost
            old: dict[str, Any] = (
                rejects.popleft() if rejects else {"doc_id": None, "source": name, "position": None}
            )
            if not reason and "reason" not in old:
                found.n_missing += 1
            if not reason and old.get("reason", LOST) in DETAILS:
                reason = LOST
            position = NO_POSITION if old["position"] is None else old["position"]
            reason, detail = (reason, DETAILS[reason]) if reason else (old["reason"], old["detail"])
            found.items.append(Reject(old["source"], position, reason, detail, old["doc_id"]))
        files = set(rows["file"].tolist())
        found.n_outdated = sum(file in files for file, _ in self._documents) if found.n_missing else 0
        return found

    def _open(self, number: int) -> None:
        self._shard, self._spans = number, None
        documents = stored_table(self._storage, "documents", number)
        self._has_given = "given_segments" in documents.column_names
        self._documents = {_key(row): row for row in completed("documents", documents).to_pylist()}
        self._lost: deque[dict[str, Any]] = deque()  # Given up earlier, so their ids are not known.
        self._rejects: dict[tuple[int, int], deque[dict[str, Any]]] = defaultdict(deque)
        for row in stored_table(self._storage, "rejected", number).to_pylist():
            file, doc_id = _key(row)
            # The plan has no id for a record that could not be read, though its row may.
            key = file, doc_id if row["reason"] in (*DETAILS, CRASHED) else 0
            (self._lost if row["reason"] in DETAILS and not doc_id else self._rejects[key]).append(row)

    def _record(self, row: dict[str, Any], is_segmented: bool) -> Record:
        record = record_of(row)
        if self._has_given or not is_segmented:
            return record
        if self._spans is None:
            self._spans = segment_spans(stored_table(self._storage, "tokens", self._shard or 0))
        return replace(record, document=replace(record.document, sentences=self._spans.get(row["doc_id"])))


def _key(row: dict[str, Any]) -> tuple[int, int]:
    return file_digests(row["source"])[0], id_key(row["doc_id"]) if row["doc_id"] else 0
