"""The metadata that a corpus adds to its inputs' own: the folder's name, `--set` and sheets."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from annotator.corpus import attachments, layout
from annotator.corpus.plan import Plan, PlannedSource, StoredSheet
from annotator.corpus.storage import Storage
from annotator.corpus.writer import Writer
from annotator.inputs import Record
from annotator.inputs.sheet import Sheet

_NAMES_KEPT = 5


@dataclass(frozen=True, slots=True)
class Addition:
    """What one document gets. Its own fields win over `folder`, and `fields` win over those."""

    folder: str
    fields: dict[str, Any]

    def to(self, metadata: str) -> str:
        merged = json.loads(metadata) | self.fields
        if self.folder:
            merged.setdefault("folder", self.folder)
        return json.dumps(merged, ensure_ascii=False)


class AddedMetadata:
    def __init__(self, storage: Storage, plan: Plan) -> None:
        self._sheets = [_load(storage, stored) for stored in plan.sheets]

    def of(self, record: Record, source: PlannedSource) -> Addition | None:
        cells: dict[str, Any] = {}
        for sheet in self._sheets:
            if (key := sheet.match(record.document.id, record.source)) is not None:
                cells = {name: value for name, value in cells.items() if name not in sheet.columns}
                cells |= sheet.rows[key]
        fields = source.fields | cells if cells else source.fields
        return Addition(source.folder, fields) if fields or source.folder else None


def with_fields(earlier: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    """A source's fields after `--set`, where an empty value takes one away."""
    return {name: value for name, value in (earlier | given).items() if value != ""}


def add_sheet(writer: Writer, plan: Plan, sheet: Sheet, location: str) -> list[StoredSheet]:
    """Store a sheet. Returns the corpus's sheets with this one last, and without its earlier version."""
    text = sheet.to_json()
    added = StoredSheet(location, attachments.keep(writer, layout.SHEETS, text))
    if any(stored.hash == added.hash for stored in plan.sheets):
        return plan.sheets

    def is_replaced(stored: StoredSheet) -> bool:
        """A script may write the sheet of each new batch to one file."""
        if stored.location != location:
            return False
        return not _load(writer.storage, stored).rows.keys().isdisjoint(sheet.rows)

    return [*(stored for stored in plan.sheets if not is_replaced(stored)), added]


@dataclass
class Unmatched:
    """Counts, with the first few names."""

    n_matched: int = 0
    n_documents: int = 0
    documents: list[str] = field(default_factory=list)
    rows: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, sheet: Sheet, documents: Iterable[tuple[str, str]]) -> "Unmatched":
        """`documents` are ids and sources."""
        found, used = cls(), set()
        for doc_id, source in documents:
            if (key := sheet.match(doc_id, source)) is not None:
                found.n_matched += 1
                used.add(key)
                continue
            found.n_documents += 1
            if len(found.documents) < _NAMES_KEPT:
                found.documents.append(doc_id)
        found.rows = [key for key in sheet.rows if key not in used]
        return found


def _load(storage: Storage, stored: StoredSheet) -> Sheet:
    return Sheet.from_json(attachments.read(storage, layout.SHEETS, stored.hash))
