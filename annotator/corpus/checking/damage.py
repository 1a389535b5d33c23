"""Finding the committed shards that a rerun must mend, without reading the whole corpus."""

import hashlib
import json
from collections.abc import Iterable

from annotator.corpus import layout
from annotator.corpus.records import ShardRecord
from annotator.corpus.storage import Storage
from annotator.corpus.tables import TABLES, Table


def file_fault(storage: Storage, record: ShardRecord, table: Table) -> str | None:
    """How a file differs from what was committed, if it does."""
    name, digest = layout.table_file(table, record.shard), hashlib.sha256()
    try:
        with storage.open(name) as file:
            while chunk := file.read(2**23):
                digest.update(chunk)
    except FileNotFoundError:
        return f"{name} is missing"
    return None if digest.hexdigest() == record.files[table].sha256 else f"{name} fails its checksum"


def is_intact(storage: Storage, record: ShardRecord) -> bool:
    return not any(file_fault(storage, record, table) for table in record.files)


def note_damage(storage: Storage, records: Iterable[ShardRecord]) -> None:
    """Leave word of what `verify` found. A note names the commit, so it lapses when the shard is redone."""
    storage.write(layout.DAMAGED, json.dumps({record.shard: record.run for record in records}).encode())


class DamageCheck:
    """Trusts a file of the right size that is no newer than its record, unless `verify` found otherwise."""

    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self._files = {
            f"{folder}/{name}": (info.size, info.mtime_ns or 0)
            for folder in (*TABLES, layout.RECORDS)
            for name, info in storage.entries(folder).items()
        }
        try:
            self._noted = dict(json.loads(storage.read(layout.DAMAGED)))
        except (FileNotFoundError, ValueError, TypeError):
            self._noted = {}

    def is_damaged(self, record: ShardRecord) -> bool:
        if self._noted.get(str(record.shard)) == record.run:
            return True
        _, committed = self._files.get(layout.record_file(record.shard), (0, 0))
        for table, expected in record.files.items():
            size, changed = self._files.get(layout.table_file(table, record.shard), (None, 0))
            if size != expected.size or (changed > committed and file_fault(self._storage, record, table)):
                return True
        return False
