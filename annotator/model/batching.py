"""Between flat blocks and the padded buckets that a network takes. Training and the engines share it."""

from collections.abc import Callable, Iterator

import numpy as np

from annotator.arrays import offsets_of, ranges
from annotator.model.card import PretrainedShape, Shape, SmallShape
from annotator.model.features import Arrays
from annotator.model.values import Inputs, Outputs, is_matrix
from annotator.text.characters import Gap
from annotator.text.word_cache import FREE

N_SUBWORD_SLOTS = 4
"""The small encoder sees a piece's first three subwords and its last."""


def costs(block: Inputs, shape: Shape) -> np.ndarray:
    """The positions that each sentence takes in the encoder."""
    if isinstance(shape, SmallShape):
        return np.diff(block.offsets)
    return np.diff(block.subword_offsets[block.offsets]) + len(shape.before) + len(shape.after)


def buckets(lengths: np.ndarray, budget: int, *, slack: float) -> Iterator[np.ndarray]:
    """Groups of sentences whose padded size is within `budget`; a sentence above it stands alone.

    The longest in a group is at most `1 + slack` times the shortest.
    """
    order = np.argsort(lengths, kind="stable")
    ordered = lengths[order]
    start = 0
    while start < len(order):
        ahead = ordered[start : start + budget // ordered[start]]
        padded = ahead * np.arange(1, len(ahead) + 1)
        size = max(1, int(np.count_nonzero((ahead <= ordered[start] * (1 + slack)) & (padded <= budget))))
        yield order[start : start + size]
        start += size


def positions(
    offsets: np.ndarray, sentences: np.ndarray, width: int | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The sentences' pieces as indices [sentence, position], and which of those are not padding."""
    starts = offsets[sentences]
    lengths = offsets[sentences + 1] - starts
    steps = np.arange(width or lengths.max())
    mask = steps < lengths[:, None]
    return starts[:, None] + steps * mask, mask


def collate(block: Inputs, sentences: np.ndarray, shape: Shape) -> Arrays:
    """The network's inputs, with axes sentence and position unless `_windows` says otherwise."""
    inputs = lay_out(block, sentences, shape)
    signature = inputs.pop("signature")
    inputs["candidates"], inputs["offers"] = np.moveaxis(block.candidates[signature], 2, 0)
    flags = np.concatenate([block.flags[signature], inputs.pop("spacing")], axis=2)
    return {"flags": flags} | {
        name: array if array.dtype == bool else array.astype(np.int64) for name, array in inputs.items()
    }


def lay_out(block: Inputs, sentences: np.ndarray, shape: Shape, width: int | None = None) -> Arrays:
    """The inputs before each `signature` is looked up. They are small, so this is what a GPU is sent.

    They are padded to `width` pieces and subwords, or else to the longest sentence.
    """
    index, mask = positions(block.offsets, sentences, width)
    joined = (block.gap[index] == Gap.NONE) & mask
    joined[:, 0] = False
    spacing = np.stack([joined, np.roll(joined, -1, axis=1)], axis=2)
    given = block.given_segment[index]
    # Only a piece written together with the one before may continue a segment, unless that is given.
    segment = np.where((given == FREE) & ~joined, 1, given)
    segment[:, 0] = 1
    inputs = {
        "mask": mask,
        "segment": segment,
        "spacing": spacing.view(np.uint8),
        "signature": block.signature[index],
    }
    firsts = block.subword_offsets[index]
    counts = block.subword_offsets[index + 1] - firsts
    if isinstance(shape, PretrainedShape):
        return inputs | _windows(block.subwords, firsts, counts * mask, shape, width)
    lasts = firsts + counts - 1
    slots = [*(np.minimum(firsts + slot, lasts) for slot in range(N_SUBWORD_SLOTS - 1)), lasts]
    return inputs | {
        "lexical": block.lexical.take(index, 0),
        "subwords": np.stack([block.subwords.take(slot) for slot in slots], 2),
    }


def _windows(
    subwords: np.ndarray,
    firsts: np.ndarray,
    counts: np.ndarray,
    shape: PretrainedShape,
    width: int | None = None,
) -> Arrays:
    """Windows over each sentence's subwords, overlapping by half where one is not enough.

    `subwords`, `subword_mask` and `subword_piece` (an index into the flattened pieces, or -1) are
    [window, place].
    `piece_subword` [sentence, position] is the flat place of a piece's first subword, in the window
    where it is most central, and `piece_last_subword` that of its last one there.
    """
    n_before = len(shape.before)
    room = shape.window - n_before - len(shape.after)
    stride = max(1, room // 2)
    lengths = counts.sum(1)
    n_windows = 1 + -(-np.maximum(lengths - room, 0) // stride)
    sentence = np.repeat(np.arange(len(lengths)), n_windows)
    starts = ranges(np.zeros_like(n_windows), n_windows) * stride
    sizes = np.minimum(lengths[sentence] - starts, room)
    width = width or int(sizes.max()) + shape.window - room

    places = np.arange(width) - n_before
    is_text = (places >= 0) & (places < sizes[:, None])
    within = np.where(is_text, starts[:, None] + places, 0)
    ids = np.where(is_text, subwords[firsts[sentence, :1] + within], shape.padding).astype(np.int64)
    ids[:, :n_before] = shape.before
    for step, special in enumerate(shape.after):
        ids[np.arange(len(ids)), n_before + sizes + step] = special
    owners = np.repeat(np.arange(counts.size), counts.ravel())

    first = np.where(counts > 0, firsts - firsts[:, :1], 0)
    window = ((first - (room - stride) // 2) // stride).clip(0, n_windows[:, None] - 1)
    place = n_before + first - window * stride
    row = (offsets_of(n_windows)[:-1, None] + window) * width
    windows = {
        "subwords": ids,
        "subword_mask": places < (sizes + len(shape.after))[:, None],
        "subword_piece": np.where(is_text, owners[offsets_of(lengths)[sentence, None] + within], -1),
        "piece_subword": row + place,
    }
    if shape.adapters:
        windows["piece_last_subword"] = row + np.minimum(place + (counts - 1).clip(0), n_before + room - 1)
    return windows


class Collector:
    """Gathers the buckets' outputs into flat arrays in the block's order."""

    def __init__(self, offsets: np.ndarray) -> None:
        self._offsets = offsets
        self._matrix_offsets = offsets_of(np.diff(offsets) ** 2)
        self.arrays: Arrays = {}

    def add(self, sentences: np.ndarray, outputs: Arrays) -> None:
        index, mask = positions(self._offsets, sentences)
        pairs = mask[:, :, None] & mask[:, None, :]
        rows = index[mask]
        cells = ranges(self._matrix_offsets[sentences], mask.sum(1) ** 2)
        for name, padded in outputs.items():
            values, places, offsets = (
                (padded[pairs], cells, self._matrix_offsets)
                if is_matrix(name)
                else (padded[mask], rows, self._offsets)
            )
            if name not in self.arrays:
                dtype = np.int32 if values.dtype == np.int64 else values.dtype
                self.arrays[name] = np.empty((offsets[-1], *values.shape[1:]), dtype)
            self.arrays[name][places] = values


def run_unpadded(batch: Inputs, shape: Shape, budget: int, network: Callable[[Arrays], Arrays]) -> Outputs:
    """With no padding, a sentence's sums, and so its labels, are the same in any company."""
    collector = Collector(batch.offsets)
    for sentences in buckets(costs(batch, shape), budget, slack=0):
        collector.add(sentences, network(collate(batch, sentences, shape)))
    return Outputs(**collector.arrays)
