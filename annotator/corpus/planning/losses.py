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
from annotator.errors import UserError
from annotator.layers import COLUMNS, Layer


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


def refuse_lesser_model(storage: Storage, model: ModelIdentity, base_layers: Collection[str]) -> None:
    """Refuse a model that lacks layers which finished documents have."""
    lacking = [layer for layer in COLUMNS if layer not in base_layers and layer not in model.layers]
    held = held_layers(storage) if lacking else Counter()
    if lost := [layer for layer in lacking if held[layer]]:
        n_documents = max(held[layer] for layer in lost)
        raise UserError(
            f"the model {model.name} would take these layers from {n_documents:,} finished "
            f"documents: {', '.join(lost)}. Add --allow-loss if you mean that"
        )


def held_layers(storage: Storage) -> Counter[Layer]:
    """How many finished documents have each layer."""
    made: dict[ModelIdentity, list[Layer]] = {}
    held: Counter[Layer] = Counter()
    for record in read_records(storage):
        if record.model not in made and record.counts.segments:
            with suppress(Unreadable):  # A model has a layer for every segment or for none.
                first = next(Shard(storage, record).batches("tokens", rows=1))
                made[record.model] = [
                    layer for layer, names in COLUMNS.items() if first[names[0]][0].is_valid
                ]
        held.update(dict.fromkeys(made.get(record.model, []), record.counts.documents))
    return held


def _digests(values: Iterable[int]) -> np.ndarray:
    return np.fromiter(values, np.uint64)
