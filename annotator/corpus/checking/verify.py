"""Checking a whole corpus against its plan and its records."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass

import numpy as np

from annotator.corpus import attachments, layout
from annotator.corpus.checking.checks import COLUMNS, document_faults, entity_faults, row_faults
from annotator.corpus.checking.damage import file_fault, note_damage
from annotator.corpus.correcting.store import Corrections, missing_corrections
from annotator.corpus.digests import id_digest, text_digest
from annotator.corpus.duplicates import Duplicates
from annotator.corpus.plan import step_file
from annotator.corpus.planning.repeats import find_repeats
from annotator.corpus.reader import Corpus, Shard, Unreadable
from annotator.corpus.summary import ShardSummary
from annotator.corpus.tables import TABLES


@dataclass(frozen=True)
class ShardReport:
    faults: list[str]
    ids: bytes  # The digests of its documents' ids.
    texts: bytes = b""  # And of their texts.


def check_shard(shard: Shard) -> ShardReport:
    faults = [
        fault for table in shard.record.files if (fault := file_fault(shard.storage, shard.record, table))
    ]
    if faults:
        return ShardReport(faults, b"")
    try:
        documents, rejected = shard.read("documents"), shard.read("rejected")
        tokens = shard.read("tokens", COLUMNS)
        entities = shard.read("entities") if "entities" in shard.record.files else None
    except Unreadable as error:
        return ShardReport([str(error)], b"")
    found = ShardSummary.of(documents, rejected)
    found.add_tokens(tokens)
    faults = [
        f"it holds {count:,} {name.replace('_', ' ')}, and its record says {getattr(shard.counts, name):,}"
        for name, count in found.counts
        if count != getattr(shard.counts, name)
    ]
    if found.duplicates != shard.record.duplicates:
        faults.append("its `duplicate_of` is not what its record says")
    faults += document_faults(documents)
    wrong_rows = list(row_faults(documents, tokens))
    faults += wrong_rows if wrong_rows or entities is None else entity_faults(tokens, entities)
    texts = np.array(list(map(text_digest, documents["text"].to_pylist())), "<u8")
    return ShardReport(faults, b"".join(map(id_digest, documents["doc_id"].to_pylist())), texts.tobytes())


def verify(
    corpus: Corpus,
    check_all: Callable[[list[Shard]], Iterable[ShardReport]] = lambda shards: map(check_shard, shards),
) -> list[str]:
    """Every fault, as a line. Faulty shards are noted in the folder, for the next run to redo.

    `check_all` gives `check_shard` of each shard in order, and may spread that over processes.
    """
    plan, removals = corpus.plan, corpus.removals
    shards = {shard.number: shard for shard in corpus.shards if not removals.is_due(shard.record)}
    faults: list[tuple[int, str]] = []

    def checked_ids() -> Iterator[tuple[int, int, bytes]]:
        for shard, report in zip(shards.values(), check_all(list(shards.values())), strict=True):
            faults.extend((shard.number, fault) for fault in report.faults)
            n_read = plan.shards[shard.number].records
            if n_read != (n_held := shard.counts.documents + shard.counts.rejects):
                faults.append(
                    (shard.number, f"{n_read:,} records were read, and {n_held:,} annotated or rejected")
                )
            if removals.hit(np.frombuffer(report.ids, "<u8")[::2], np.frombuffer(report.texts, "<u8")).any():
                faults.append((shard.number, "it holds a removed document"))
            yield shard.number, 0, report.ids

    for number, indexes in find_repeats(checked_ids()).items():
        doc_id = shards[number].read("documents", ["doc_id"])["doc_id"][indexes[0]].as_py()
        faults.append((number, f"{len(indexes):,} of its ids are repeats, the first {doc_id!r}"))
    if faults or corpus.storage.exists(layout.DAMAGED):
        with suppress(OSError):  # A corpus that can't be written can still be checked.
            note_damage(corpus.storage, (shards[number].record for number, _ in faults))
    return [*(f"shard {number}: {fault}" for number, fault in sorted(faults)), *_folder_faults(corpus)]


def _folder_faults(corpus: Corpus) -> Iterator[str]:
    plan = corpus.plan
    for number, step in enumerate(plan.steps):  # Raises if a file of the plan fails its checksum.
        if step.portions:
            plan.beside(corpus.storage, number, "ids")
        if corpus.storage.exists(step_file(number, "digests")):
            plan.beside(corpus.storage, number, "digests")
    if due := [shard.number for shard in corpus.shards if corpus.removals.is_due(shard.record)]:
        yield f"a removal was cut short, and has yet to rewrite {len(due):,} shards, first shard {due[0]}"
    if not plan.complete:
        yield "the job has not finished reading its inputs"
    if missing := sorted(plan.shards.keys() - {shard.number for shard in corpus.shards}):
        yield f"{len(missing):,} of {len(plan.shards):,} shards are not done, first shard {missing[0]}"
    yield from _state_faults(corpus)
    expected = {layout.numbered(number, "parquet") for number in plan.shards}
    for table in TABLES:
        for name in corpus.storage.entries(table):
            if name.endswith(".parquet") and name not in expected:
                yield f"{table}/{name} is no part of the corpus, yet queries would read it: move it away"


def _state_faults(corpus: Corpus) -> Iterator[str]:
    """Like the plan's files, a sheet, a dictionary or corrections that are damaged raise an error."""
    storage, plan = corpus.storage, corpus.plan
    for sheet in plan.sheets:
        attachments.read(storage, layout.SHEETS, sheet.hash)
    for maker in plan.model.makers() if plan.model else ():
        if maker.user_dictionary:
            attachments.read(storage, layout.DICTIONARIES, maker.user_dictionary)
    if not Corrections(storage).is_stored and corpus.counts.corrected_sentences:
        yield str(missing_corrections(storage))
    if corpus.finished:
        with_gaps = [shard.number for shard in corpus.shards if shard.record.has_gaps]
        with closing(Duplicates(storage, plan, corpus.removals, with_gaps)) as duplicates:
            wrong = [
                each.number
                for each in corpus.shards
                if each.record.duplicates != duplicates.digest(each.number)
            ]
        if wrong:
            yield f"`duplicate_of` is out of date in {len(wrong):,} shards, first shard {wrong[0]}"
