"""Counting the finished work that a run would delete."""

from collections import Counter
from collections.abc import Collection, Iterable
from contextlib import suppress

import numpy as np

from annotator.corpus.digests import id_key, text_digest
from annotator.corpus.plan import Plan
from annotator.corpus.reader import Shard, Unreadable, stored_table
from annotator.corpus.records import ModelIdentity, read_records
from annotator.corpus.storage import Storage

# A column that is null without each layer.
_COLUMNS = {
    "tag": "tag",
    "lemma": "lemma",
    "upos": "upos",
    "feats": "feats",
    "dependencies": "head",
    "spines": "spine",
    "ud": "ud_head",
    "entities": "ne",
}


def finished_by_source(storage: Storage, plan: Plan, rows: np.ndarray) -> Counter[int]:
    """How many of these records, from each source, lie in the shards that `plan` would replace."""
    if not len(rows):
        return Counter()
    ids, texts = [np.zeros(0, np.uint64)], [np.zeros(0, np.uint64)]
    for number in plan.outdated_shards(storage):
        documents = stored_table(storage, "documents", number)
        ids.append(_digests(map(id_key, documents["doc_id"].to_pylist())))
        texts.append(_digests(map(text_digest, documents["text"].to_pylist())))
    is_stored = np.isin(rows["id"], np.concatenate(ids)) | np.isin(rows["text"], np.concatenate(texts))
    return Counter(rows["source"][is_stored].tolist())


def lost_layers(storage: Storage, model: ModelIdentity, layers: Collection[str]) -> tuple[list[str], int]:
    """The layers that the corpus has and a model with `layers` lacks, and how many documents have them."""
    lacking = {layer: column for layer, column in _COLUMNS.items() if layer not in layers}
    lost: dict[str, list[str]] = {model.hash: []}
    n_documents = 0
    for record in read_records(storage) if lacking else ():
        if record.model.hash not in lost and record.counts.segments:
            with suppress(Unreadable):  # A model has a layer for every segment or for none.
                first = next(Shard(storage, record).batches("tokens", rows=1))
                lost[record.model.hash] = [
                    layer for layer, column in lacking.items() if first[column][0].is_valid
                ]
        n_documents += record.counts.documents * bool(lost.get(record.model.hash))
    return [layer for layer in lacking if any(layer in some for some in lost.values())], n_documents


def _digests(values: Iterable[int]) -> np.ndarray:
    return np.fromiter(values, np.uint64)
