"""Which record of a changed input is which record of its earlier version."""

from collections.abc import Collection

import numpy as np

from annotator.corpus.digests import BLANK, is_among
from annotator.corpus.plan import Plan, is_admitted, joined
from annotator.corpus.planning.changes import Changes
from annotator.corpus.storage import Storage

# A file of more documents than this that keeps none of them was replaced, not edited.
_MOST_EDITED_WHOLE = 2


class Pairing:
    """Pairs records by their text, then by their own id, and last by their place between paired ones.

    `partner` holds, for each row of `old`, its index in `new`, or -1. `is_in_doubt` marks the rows
    that might as well have had another partner.
    """

    def __init__(
        self, storage: Storage, before: Plan, after: Plan, sources: Collection[int], changes: Changes
    ) -> None:
        old, new = (_in_file_order(joined(plan.rows(storage, sources))) for plan in (before, after))
        repeats = new[new["is_repeat"]]
        # What a file outside this run would give for the first time can't be counted on, nor can its copies.
        is_unsure = is_admitted(new) & ~np.isin(new["source"], list(changes.given))
        is_unsure &= ~np.isin(new["id"] ^ new["file"], (old["id"] ^ old["file"])[is_admitted(old)])
        new = new[~is_unsure & ~(new["is_copy"] & np.isin(new["content"], new["content"][is_unsure]))]
        self.old, self.new = old, new = old[is_admitted(old)], new[(new["id"] != 0) & ~new["is_repeat"]]
        self.partner, self._is_taken = np.full(len(old), -1), np.zeros(len(new), bool)
        is_known, is_document = old["text"] != 0, ~new["is_copy"]
        self._pair(old["id"] ^ old["text"], new["id"] ^ new["text"], is_known, is_document)
        self._pair(old["text"], new["text"], is_known, is_document)
        self._pair(old["text"], new["text"], is_known, ~is_document)
        is_displaced = np.isin(old["id"] ^ old["text"], repeats["id"] ^ repeats["text"])
        self._pair(old["id"], new["id"], ~is_displaced, is_document & (new["own_id"] != 0))

        _, file, sizes = np.unique(old["file"], return_inverse=True, return_counts=True)
        is_edited = (np.bincount(file, (self.partner >= 0) | ~is_known) > 0) | (sizes <= _MOST_EDITED_WHOLE)
        may_be_edited = (is_edited[file] | np.isin(old["source"], list(changes.same_files))) & (
            old["own_id"] == 0
        )
        old_is_free, new_is_free = self.partner < 0, ~self._is_taken & is_document
        is_placed = new_is_free & (new["own_id"] == 0)
        # Both sides name a gap after the paired record before it, as that now reads, and then the one after.
        texts = np.append(new["text"], np.uint64(0))[self.partner]
        sides = (old, ~old_is_free, texts), (new, self._is_taken.copy(), new["text"])
        old_gaps, new_gaps = (_gaps(*side) for side in sides)
        n_old, n_new = _counts(old_gaps, old_gaps[old_is_free]), _counts(old_gaps, new_gaps[new_is_free])
        self._pair(old_gaps, new_gaps, may_be_edited, is_placed)
        has_spare = (new_is_free & ~self._is_taken).any()
        old_gaps, new_gaps = (_gaps(*(array[::-1] for array in side))[::-1] for side in sides)
        self._pair(old_gaps, new_gaps, may_be_edited & is_known, is_placed)
        self.is_in_doubt = old_is_free & (n_old != n_new) & ((n_new > 0) | has_spare)

    def lost(self, is_kept: np.ndarray) -> np.ndarray:
        """Which old records have no successor with a text, among the new ones that `is_kept` marks."""
        texts = np.append(np.where(is_kept, self.new["text"], 0), np.uint64(0))[self.partner]
        return np.asarray((texts == 0) | ((texts == BLANK) & (self.old["text"] != BLANK)))

    def successors(self, ids: np.ndarray) -> dict[tuple[int, int], tuple[int, int]]:
        """For the old records with these ids, in ascending order, the new id and text that each has now."""
        is_wanted = is_among(self.old["id"], ids) & (self.partner >= 0)
        old, new = self.old[is_wanted][["id", "text"]], self.new[self.partner[is_wanted]][["id", "text"]]
        return {one: other for one, other in zip(old.tolist(), new.tolist(), strict=True) if one != other}

    def _pair(self, old: np.ndarray, new: np.ndarray, old_may: np.ndarray, new_may: np.ndarray) -> None:
        """Pair the free records with equal keys: the first with the first, and so on."""
        olds, news = np.flatnonzero((self.partner < 0) & old_may), np.flatnonzero(~self._is_taken & new_may)
        olds, news = olds[np.argsort(old[olds], kind="stable")], news[np.argsort(new[news], kind="stable")]
        old, new = old[olds], new[news]
        at = np.searchsorted(new, old) + np.arange(len(old)) - np.searchsorted(old, old)
        is_found = at < np.searchsorted(new, old, "right")
        self.partner[olds[is_found]] = news[at[is_found]]
        self._is_taken[news[at[is_found]]] = True


def _in_file_order(rows: np.ndarray) -> np.ndarray:
    return rows[np.lexsort((rows["ordinal"], rows["source"]))]


def _gaps(rows: np.ndarray, is_paired: np.ndarray, texts: np.ndarray) -> np.ndarray:
    """For each row, the text of the last paired row before it in its file, or else the file's name."""
    opens_file = rows["file"] != np.roll(rows["file"], 1)
    last = np.maximum.accumulate(np.where(is_paired | opens_file, np.arange(len(rows)), 0))
    return np.where(is_paired, texts, rows["name"])[last]


def _counts(keys: np.ndarray, among: np.ndarray) -> np.ndarray:
    among = np.sort(among)
    return np.searchsorted(among, keys, "right") - np.searchsorted(among, keys)
