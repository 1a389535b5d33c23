"""Gathering what a worker needs for a shard: its records, and all that the corpus adds to them."""

from collections.abc import Collection
from dataclasses import replace

from annotator.corpus import attachments, layout
from annotator.corpus.backlog import withdraw
from annotator.corpus.checking.damage import is_intact
from annotator.corpus.correcting.store import Corrections
from annotator.corpus.digests import id_key
from annotator.corpus.duplicates import Duplicates
from annotator.corpus.feed import Feed, InputChanged
from annotator.corpus.metadata import AddedMetadata
from annotator.corpus.plan import Plan, PlannedSource, is_admitted
from annotator.corpus.reader import Shard, Unreadable
from annotator.corpus.reading import options_of
from annotator.corpus.records import ModelIdentity, ShardRecord, read_record
from annotator.corpus.salvage import PortionRows
from annotator.corpus.shard_input import Earlier, ShardInput, record_of, reject_of
from annotator.corpus.tables import segment_spans
from annotator.corpus.writer import Writer
from annotator.inputs import Record, Reject
from annotator.inputs.formats import FORMATS, format_of


class Loader:
    def __init__(
        self, writer: Writer, plan: Plan, feed: Feed, duplicates: Duplicates, unread: Collection[int]
    ) -> None:
        """The `unread` shards come from the feed, and all others from their own tables."""
        self._writer, self._storage, self._plan, self._feed = writer, writer.storage, plan, feed
        self._duplicates, self._unread = duplicates, unread
        self._rows = PortionRows(writer.storage, plan)
        self._metadata, self._corrections = AddedMetadata(writer.storage, plan), Corrections(writer.storage)
        self._dictionaries = {"": ""}

    def load(self, number: int, maker: ModelIdentity | None) -> ShardInput:
        """For `maker` to give the shard what the plan has it make. Without one, the annotation stays."""
        model, record = self._plan.model, read_record(self._storage, number)
        assert model
        shard = self._from_inputs(number, record) if number in self._unread else self._stored(number, record)
        if shard.earlier and shard.earlier.record.model.base == model.base:
            unlike = shard.earlier.record.model.layers_unlike(model)
            shard.layers = [layer for layer in unlike if model.maker_of(layer) == maker]
        if maker:
            shard.maker, shard.dictionary = maker, self._dictionary(maker.user_dictionary)
        if self._plan.format > 1:
            self._add_to(shard)
        return shard

    def _from_inputs(self, number: int, record: ShardRecord | None) -> ShardInput:
        """Where only metadata has changed, the earlier commit spares it the annotating."""
        shard = self._feed.load(number)
        if record and record.format > 1 and record.state != "rewriting" and is_intact(self._storage, record):
            items, earlier = self._read(record)
            documents = [item.document for item in items if isinstance(item, Record)]
            if documents == [item.document for item in shard.records]:
                shard.earlier = earlier
        return shard

    def _stored(self, number: int, record: ShardRecord | None) -> ShardInput:
        try:
            # The files of a shard that was being rewritten were checked just before that.
            if record is None or not (record.state == "rewriting" or is_intact(self._storage, record)):
                raise Unreadable
            items, earlier = self._read(record)
        except (Unreadable, FileNotFoundError) as error:
            withdraw(self._writer, number)
            raise InputChanged(f"shard {number} is damaged: repeat the command to mend it") from error
        return ShardInput(number, record.content, self._feed.n_removals, items, self._plan.format, earlier)

    def _read(self, record: ShardRecord) -> tuple[list[Record | Reject], Earlier]:
        stored = Shard(self._storage, record)
        rows = stored.read("documents").to_pylist()
        records = list(map(record_of, rows))
        if record.format == 1:
            records = self._with_reading(stored, records)
        tokens = self._storage.read(layout.table_file("tokens", record.shard))
        earlier = Earlier(record, tokens, {row["doc_id"]: row["language"] for row in rows})
        return [*records, *map(reject_of, stored.read("rejected").to_pylist())], earlier

    def _with_reading(self, stored: Shard, records: list[Record]) -> list[Record]:
        """Format 1 stores neither `lines` nor what the input had divided. The plan and the tokens tell."""
        sources, spans, completed = self._sources(stored.number), None, []
        for record in records:
            source, is_segmented = sources[id_key(record.document.id)]
            options = options_of(source)
            document = replace(record.document, lines=options.lines)
            # Of the documents that 0.2.0 planned, the plan takes all for segmented.
            may_be_segmented = format_of(record.source, options.format) not in _UNDIVIDED
            if is_segmented and may_be_segmented and document.sentences is None:
                spans = spans or segment_spans(stored.read("tokens", ["doc_id", "position", "start", "end"]))
                document = replace(document, sentences=spans.get(document.id))
            completed.append(replace(record, document=document))
        return completed

    def _sources(self, number: int) -> dict[int, tuple[PlannedSource, bool]]:
        """For each document's `id_key`, its source and whether that had divided it."""
        found = {}
        for portion in self._plan.shards[number].portions.values():
            rows, source = self._rows.of(portion), self._plan.sources[portion.source]
            for key, is_segmented in rows[is_admitted(rows)][["id", "is_segmented"]].tolist():
                found[key] = source, is_segmented
        return found

    def _add_to(self, shard: ShardInput) -> None:
        records = {record.document.id: record for record in shard.records}
        shard.added_metadata = self._plan.added_metadata(shard.number)
        sources = self._sources(shard.number) if shard.added_metadata else {}
        for doc_id, record in records.items():
            if sources and (addition := self._metadata.of(record, sources[id_key(doc_id)][0])):
                shard.additions[doc_id] = addition
            if corrections := self._corrections.of(record.document):
                shard.corrections[doc_id] = corrections
        shard.duplicate_of = self._duplicates.of(shard.number, records)

    def _dictionary(self, text_hash: str) -> str:
        if text_hash not in self._dictionaries:
            self._dictionaries[text_hash] = attachments.read(self._storage, layout.DICTIONARIES, text_hash)
        return self._dictionaries[text_hash]


# The formats of 0.2.0 that give no segments.
_UNDIVIDED = [FORMATS[name] for name in ("text", "jsonl", "json", "csv", "tsv", "parquet")]
