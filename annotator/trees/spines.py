"""From predicted spines and attachments to columns that describe a well-formed hybrid tree."""

from collections.abc import Sequence
from enum import IntEnum
from itertools import groupby
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from annotator.kernels import assembly
from annotator.plumbing.hashing import distinct_rows
from annotator.trees.checks import checked_ids, checked_offsets
from annotator.trees.hybrid import SEPARATOR

ROOT = "ROOT"


class Grip(IntEnum):
    """How a dependent keeps its place on the head's spine, where that would leave a gap in a phrase."""

    LOOSE = 0
    PLAIN = 1
    FIRM = 2
    FREE = 3
    """It stays, and the gap is real."""


class Spines(NamedTuple):
    """A value for each token. `moved` is true where the head changed, as the old one has an empty spine."""

    heads: NDArray[np.int32]
    spine: pa.StringArray
    attach_to: pa.StringArray
    attach_height: pa.Int32Array
    moved: NDArray[np.bool_]


class SpineAssembler:
    """Applies the six repairs that kernels/assembly.pyx lists.

    Repairs 1 and 2 apply only if some spine has ROOT. Without it, a root that has dependents and an empty
    spine takes the inventory's first spine that is not empty, since they have no other ancestor to move to.
    """

    def __init__(self, spines: Sequence[str], categories: Sequence[str]) -> None:
        chains = [spine.split(SEPARATOR)[::-1] if spine else [] for spine in spines]
        has_root = any(ROOT in chain for chain in chains)
        stand_in = next((chain for chain in chains if chain), [ROOT])
        below = [[category for category in chain if category != ROOT] for chain in chains]
        # Each spine comes in three variants: below the root, on the root, and on a sentence's only token.
        on_root = [[*chain, ROOT] if has_root else chain or stand_in for chain in below]
        variants = below + on_root + (on_root if has_root else below)
        self._runs = [[(name, len(list(run))) for name, run in groupby(chain)] for chain in variants]
        flat = [run for runs in self._runs for run in runs]
        names = list(dict.fromkeys([*categories, *(name for name, _ in flat)]))
        numbers = {name: number for number, name in enumerate(names)}
        self._n_spines = len(spines)
        self._names = pa.array(names, pa.string())
        self._category_numbers = np.array([numbers[name] for name in categories], np.int32)
        self._run_starts = np.cumsum([0, *map(len, self._runs)], dtype=np.int32)
        self._run_categories = np.array([numbers[name] for name, _ in flat], np.int32)
        self._run_lengths = np.array([length for _, length in flat], np.int32)
        self._max_runs = max(map(len, self._runs), default=0)

    def assemble(
        self,
        offsets: np.ndarray,
        heads: np.ndarray,
        spine_ids: np.ndarray,
        category_ids: np.ndarray,
        heights: np.ndarray,
        grips: np.ndarray | None = None,
    ) -> Spines:
        """Repair a batch. `offsets` is int64[sentences + 1], and the rest are int32[tokens].

        Heads form a tree in each sentence, counted from 1 with 0 for the root. Heights count from 1.
        Without `grips`, every dependent is free.
        """
        offsets = checked_offsets(offsets, len(heads))
        lengths = np.repeat(np.diff(offsets), np.diff(offsets))
        heads = checked_ids("heads", heads, lengths.shape, lengths + 1)
        spine_ids = checked_ids("spine_ids", spine_ids, heads.shape, self._n_spines)
        category_ids = checked_ids("category_ids", category_ids, heads.shape, len(self._category_numbers))
        heights = checked_ids("heights", heights, heads.shape, 2**31 - 1)
        grips = np.full(heads.shape, Grip.FREE) if grips is None else grips
        is_root = heads == 0
        variant = is_root.astype(np.int32) + (lengths == 1)
        new_heads, categories, new_heights, shapes = assembly.assemble(
            offsets,
            heads,
            spine_ids + variant * np.int32(self._n_spines),
            self._category_numbers[category_ids],
            np.maximum(heights, 1),
            checked_ids("grips", grips, heads.shape, len(Grip)),
            self._run_starts,
            self._run_categories,
            self._run_lengths,
            self._max_runs,
        )
        return Spines(
            heads=new_heads,
            spine=self._spell(shapes),
            attach_to=self._names.take(pa.array(categories, mask=new_heads == 0)),
            attach_height=pa.array(new_heights, mask=new_heads == 0),
            moved=new_heads != heads,
        )

    def _spell(self, shapes: NDArray[np.int32]) -> pa.StringArray:
        """A batch has few distinct spines, so Python spells only those."""
        rows, places = distinct_rows(shapes)
        spelled = []
        for row in rows:
            variant, *extras = memoryview(row).cast("i")
            runs = zip(self._runs[variant], extras, strict=False)
            chain = [name for (name, _), extra in runs for _ in range(1 + extra)]
            spelled.append(SEPARATOR.join(reversed(chain)))
        return pa.array(spelled, pa.string()).take(places)
