"""A corpus's gold trees show where a teacher's other layers are wrong, as its layers share their errors."""

from collections.abc import Iterable

from annotator.sentences.sentence import Token


def guide(labelled: list[Token], gold_heads: list[int]) -> None:
    """Mends or masks the PDB-scheme arcs of a teacher's tokens wherever its UD arcs differ from the gold.

    An arc that both of the teacher's trees share moves to the gold head, and loses its relation. In PDB a
    word may hang from its own UD dependents, such as a preposition: then the topmost of them moves.
    """
    heads = {place: token.head for place, token in enumerate(labelled, 1)}
    ud_heads = {place: token.ud_head for place, token in enumerate(labelled, 1)}
    for place, gold_head in enumerate(gold_heads, 1):
        if ud_heads[place] == gold_head:
            continue
        chain = [place]
        while (head := heads[chain[-1]]) and ud_heads[head] == place:
            chain.append(head)
        is_shared = heads[chain[-1]] == ud_heads[place] and gold_head not in chain
        for member in chain[-1:] if is_shared else chain:
            labelled[member - 1].head = labelled[member - 1].relation = None
        if is_shared and gold_head:
            labelled[chain[-1] - 1].head = gold_head
        _mask_spines(labelled, [*chain, heads[chain[-1]], gold_head])


def forget_spines(labelled: list[Token], gold_heads: list[int | None]) -> None:
    """Masks the spines that were made for another head than the gold one."""
    for place, (token, gold_head) in enumerate(zip(labelled, gold_heads, strict=True), 1):
        if gold_head not in (None, token.head):
            _mask_spines(labelled, [place, token.head, gold_head])


def _mask_spines(tokens: list[Token], places: Iterable[int | None]) -> None:
    for token in (tokens[place - 1] for place in places if place):
        token.spine = token.attach_to = token.attach_height = None
