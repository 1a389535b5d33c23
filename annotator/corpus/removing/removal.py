"""Taking documents out of a corpus, and undoing that.

A removal is stored first, and holds from then on. One that is cut short is finished by the next `run` or
`remove`, which rewrite the shards that it names.
"""

from collections.abc import Collection, Iterable, Iterator

import numpy as np

from annotator.corpus import layout
from annotator.corpus.digests import BLANK, id_key, is_among, own_id, text_digest
from annotator.corpus.plan import Plan, is_admitted, joined
from annotator.corpus.reader import stored_table
from annotator.corpus.removing.following import Followed
from annotator.corpus.removing.takedowns import Bans, Removal, Removals, Takedown
from annotator.corpus.writer import Writer


class Remover:
    def __init__(self, writer: Writer, plan: Plan, removals: Removals) -> None:
        self._writer, self._storage, self._plan, self._removals = writer, writer.storage, plan, removals

    def remove(self, ids: Collection[str]) -> set[str]:
        """Store documents as removed. Returns the ids that none has: they are kept out if they arrive."""
        outdated = set(self._plan.outdated_shards(self._storage))
        added = {  # What a query sees in a shard that is yet to be redone is not what the plan has.
            _takedown(row["doc_id"], text_digest(row["text"]), bool(own_id(row["doc_id"], row["source"])))
            for number in outdated
            for row in stored_table(self._storage, "documents", number).to_pylist()
            if row["doc_id"] in ids
        }
        seen = {takedown.id for takedown in added}
        for doc_id, row in self._planned(ids):
            shard = int(row["shard"])
            if (
                row["own_id"]
                or doc_id not in seen
                or (shard not in outdated and self._storage.exists(layout.table_file("documents", shard)))
            ):
                added.add(_takedown(doc_id, int(row["text"]), bool(row["own_id"])))
        unknown = set(ids) - {takedown.id for takedown in added}
        takedowns = sorted([*added, *map(Takedown, unknown)], key=repr)
        self._removals.store(
            self._writer, Removal(added=takedowns, shards=sorted({*self._hit(takedowns), *outdated}))
        )
        return unknown

    def undo(self, ids: Collection[str]) -> set[str]:
        """Lift the takedowns that keep these documents out. Returns the ids that none does."""
        rows = dict(self._planned(ids))
        by_id: dict[str, list[Takedown]] = {}
        by_text: dict[int, list[Takedown]] = {}
        for takedown in self._removals.takedowns:
            by_id.setdefault(takedown.id, []).append(takedown)
            by_text.setdefault(takedown.digest, []).append(takedown)
        lifted: dict[str, list[Takedown]] = {}
        for doc_id in ids:
            named, text = by_id.get(doc_id, []), int(rows[doc_id]["text"]) if doc_id in rows else None
            lifted[doc_id] = [takedown for takedown in named if takedown.by_id]
            lifted[doc_id] += [
                each for each in by_text.get(text or -1, []) if each.by_text or each.id == doc_id
            ]
            # Once records have moved, several removed texts may have had one id.
            lifted[doc_id] = lifted[doc_id] or named[-1:]
        if takedowns := sorted({takedown for some in lifted.values() for takedown in some}, key=repr):
            self._removals.store(
                self._writer, Removal(lifted=takedowns, shards=[], restored=self._hit(takedowns))
            )
        return {doc_id for doc_id, some in lifted.items() if not some}

    def learn_texts(self) -> None:
        """Make the takedowns that know only an id follow the text, where the plan now has it."""
        blind = {takedown.id for takedown in self._removals.takedowns if takedown.is_unseen}
        self.follow([(Takedown(doc_id), row) for doc_id, row in self._planned(blind) if row["text"]])

    def follow(self, found: list[Followed]) -> None:
        """Give takedowns the records that they stand for.

        No finished document goes by this: a text that others share is kept out only under its id.
        """
        if not found:
            return
        texts = np.sort(np.array([row["text"] for _, row in found if row is not None], np.uint64))
        rows = joined(part[is_among(part["text"], texts)] for part in self._plan.rows(self._storage))
        shared = set(rows["text"][is_admitted(rows) & ~self._removals.hit(rows["id"], rows["text"])].tolist())
        added = [
            Takedown(old.id, by_id=False)
            if row is None
            else _takedown(
                old.id, int(row["text"]), bool(row["own_id"]), is_shared=int(row["text"]) in shared
            )
            for old, row in found
        ]
        lifted = [old for old, _ in found if not old.text]
        self._removals.store(self._writer, Removal(added=added, lifted=lifted, shards=[]))

    def _planned(self, ids: Collection[str]) -> Iterator[tuple[str, np.void]]:
        """The record that each id stands for in the plan."""
        wanted = {id_key(doc_id): doc_id for doc_id in ids}
        keys = np.array(sorted(wanted), np.uint64)
        parts = self._plan.rows(self._storage) if ids else ()
        rows = joined(part[is_among(part["id"], keys) & ~part["is_repeat"]] for part in parts)
        # A copy may share its id with the document.
        firsts = {int(row["id"]): row for row in rows[np.argsort(~rows["is_copy"], kind="stable")]}
        return ((wanted[key], row) for key, row in firsts.items())

    def _hit(self, takedowns: Iterable[Takedown]) -> list[int]:
        """The shards that hold, or once held, a record that these takedowns hit."""
        bans, parts = Bans(takedowns), self._plan.rows(self._storage, restated=True)
        return np.unique(joined(part[bans.hit(part["id"], part["text"])] for part in parts)["shard"]).tolist()


def _takedown(doc_id: str, text: int, has_own_id: bool, *, is_shared: bool = False) -> Takedown:
    """An id that only names a place passes to a neighbour when records move, so it is not kept out."""
    if not text:
        return Takedown(doc_id)
    return Takedown(doc_id, f"{text:016x}", by_id=has_own_id, by_text=text != BLANK and not is_shared)
