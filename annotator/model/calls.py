"""What is sent to a GPU and what comes back. All of the work here is the caller's, and needs no torch.

A call holds several blocks, in buckets of a few fixed shapes. A sentence's length alone decides the shape
that it is computed in, so its labels are the same in any company.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from annotator.arrays import offsets_of
from annotator.model.batching import costs, lay_out
from annotator.model.card import Shape, SmallShape
from annotator.model.features import Arrays
from annotator.model.values import Inputs, Outputs


@dataclass(frozen=True)
class Sizes:
    widths: tuple[int, ...]
    """A sentence is padded to the first of these that holds it."""
    bucket: int
    """The positions in a full bucket."""
    call: int
    """Blocks are added to a call until it has this many pieces."""


# The small encoder's time goes to starting kernels, and a pretrained one's to arithmetic on padding too.
# Its bucket gives each of an H100's 132 multiprocessors one tile of a product.
SMALL = Sizes((8, 16, 24, 32, 48, 64, 96, 160, 400), bucket=8192, call=50_000)
PRETRAINED = Sizes((16, 24, 32, 40, 48, 56, 64, 80, 96, 128, 192, 320, 512), bucket=4224, call=200_000)

ARC_STEPS = 45
"""An arc's score travels as a byte: this times the root of how far it lies below its dependent's best."""

CALLS_IN_FLIGHT = 2


@dataclass(slots=True)
class Bucket:
    arrays: Arrays
    """Those of `lay_out`, and `starts` [sentence, 2]: its first row and first cell in the answer."""
    n_rows: int | None
    """The sentences in a full bucket of this width, or None for one that fits no width."""


@dataclass(slots=True)
class Call:
    tables: Arrays
    """The `flags` and `candidates` of each signature."""
    buckets: list[Bucket]
    n_pieces: int
    n_cells: int


@dataclass(slots=True)
class Answer:
    rows: np.ndarray
    """A record for each piece, with a field for each output."""
    arcs: Arrays


def sizes_of(shape: Shape) -> Sizes:
    return SMALL if isinstance(shape, SmallShape) else PRETRAINED


def map_calls(
    batches: Iterable[Inputs], shape: Shape, send: Callable[[Call], Callable[[], Answer]]
) -> Iterator[Outputs]:
    """Keeps a few calls in flight. `send` starts one, and returns a function that waits for its answer."""
    flying: deque[tuple[list[Inputs], Callable[[], Answer]]] = deque()
    for group, call in calls_of(batches, shape):
        flying.append((group, send(call)))
        if len(flying) == CALLS_IN_FLIGHT:
            yield from unpack(*flying.popleft())
    for group, wait in flying:
        yield from unpack(group, wait)


def calls_of(batches: Iterable[Inputs], shape: Shape) -> Iterator[tuple[list[Inputs], Call]]:
    group: list[Inputs] = []
    for batch in batches:
        group.append(batch)
        if sum(member.offsets[-1] for member in group) >= sizes_of(shape).call:
            yield group, pack(group, shape)
            group = []
    if group:
        yield group, pack(group, shape)


def pack(batches: list[Inputs], shape: Shape) -> Call:
    block, sizes = Inputs.joined(batches), sizes_of(shape)
    cell_offsets = offsets_of(np.diff(block.offsets) ** 2)
    starts = np.stack([block.offsets, cell_offsets], 1)

    def bucket(sentences: np.ndarray, width: int | None) -> Bucket:
        arrays = lay_out(block, sentences, shape, width) | {"starts": starts[sentences]}
        return Bucket(arrays, width and sizes.bucket // width)

    limit = sizes.widths[-1] if isinstance(shape, SmallShape) else min(shape.window, sizes.widths[-1])
    widths = np.unique(np.minimum(sizes.widths, limit)).tolist()
    classes = np.searchsorted(widths, costs(block, shape))
    buckets = [bucket(sentence, None) for sentence in np.argwhere(classes == len(widths))]
    for number, width in enumerate(widths):
        members, n_rows = np.flatnonzero(classes == number), sizes.bucket // width
        buckets += [bucket(members[low : low + n_rows], width) for low in range(0, len(members), n_rows)]
    tables = {"flags": block.flags, "candidates": block.candidates}
    return Call(tables, buckets, int(block.offsets[-1]), int(cell_offsets[-1]))


def unpack(batches: list[Inputs], wait: Callable[[], Answer]) -> Iterator[Outputs]:
    answer, row, cell = wait(), 0, 0
    for batch in batches:
        n_rows, n_cells = batch.offsets[-1], (np.diff(batch.offsets) ** 2).sum()
        rows = answer.rows[row : row + n_rows]
        yield Outputs(
            **{name: rows[name].copy() for name in rows.dtype.names or ()},
            **{name: _arc_scores(codes[cell : cell + n_cells]) for name, codes in answer.arcs.items()},
        )
        row, cell = row + n_rows, cell + n_cells


def _arc_scores(codes: np.ndarray) -> np.ndarray:
    scores = codes.astype(np.float32)
    scores /= ARC_STEPS
    scores *= scores
    return np.negative(scores, out=scores)
