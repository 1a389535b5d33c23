"""Keeping track of the removed records whose text is not known, or reads otherwise than it did."""

import re
from collections.abc import Collection, Iterator

import numpy as np

from annotator.corpus.digests import id_key, is_among
from annotator.corpus.plan import Plan, is_admitted, joined
from annotator.corpus.planning.pairing import Pairing
from annotator.corpus.removing.takedowns import Removals, Takedown
from annotator.corpus.storage import Storage
from annotator.errors import UserError

# A takedown and the row of its record, or None if that has left its file.
Followed = tuple[Takedown, np.void | None]


def unseen_sources(storage: Storage, plan: Plan, removals: Removals) -> set[int]:
    """The sources with a removed document of which 0.2.0 kept the place alone."""
    keys = np.array(sorted(_places(removals)), np.uint64)
    parts = plan.rows(storage) if len(keys) else ()
    return set(
        joined(part[is_among(part["id"], keys) & is_admitted(part)] for part in parts)["source"].tolist()
    )


def followed(pairing: Pairing, removals: Removals, same_files: Collection[int]) -> Iterator[Followed]:
    """The removed records that have a text which their takedowns don't know."""
    places = _places(removals)
    texts = {takedown.digest: takedown for takedown in removals.takedowns if takedown.by_text}
    for index in np.flatnonzero(removals.hit(pairing.old["id"], pairing.old["text"])):
        old, partner = pairing.old[index], pairing.partner[index]
        new = pairing.new[partner] if partner >= 0 else None
        if takedown := places.get(int(old["id"])):
            if pairing.is_in_doubt[index]:
                raise UserError(
                    f"annotator 0.2.0 kept only the place of the removed {takedown.id!r}, and its file has "
                    "changed too much to tell which record that is. Run once with the file as it was; or "
                    "delete the record from the file, then lift its takedown with `annotator remove --undo`"
                )
            yield takedown, new
        elif int(old["source"]) in same_files and new is not None:
            takedown = texts.get(int(old["text"]))
            if takedown and new["text"] != old["text"]:
                yield takedown, new


def _places(removals: Removals) -> dict[int, Takedown]:
    return {
        id_key(each.id): each
        for each in removals.takedowns
        if each.is_unseen and re.search(r"#\d+$", each.id)
    }
