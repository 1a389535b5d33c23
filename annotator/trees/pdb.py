"""The hard rules of the PDB scheme, which its training trees obey, and what a gap costs in it."""

from collections.abc import Sequence

from annotator.trees.grammar import FORBIDDEN, OBJECT, SUBJECT, Grammar, Role, tabulate
from annotator.trees.spines import Grip

MARKS = ("punct", "abbrev_punct")
"""The relations of punctuation. A mark that joins or stands for a word has a word's relation instead."""

_PUNCTUATION = "punctuation"
_GROUPS = {"subj": SUBJECT, "obj": OBJECT} | dict.fromkeys(MARKS, _PUNCTUATION)
_LEAVES = {*MARKS, "aglt", "refl", "neg", "cneg", "imp", "mark_rel"}
_FOLLOW_THEIR_HEADS = {"mwe", "app", "abbrev_punct"}
_SUBSTITUTES = {"subj": "obj", "obj": "obj_theme", "abbrev_punct": "punct"}
_LAST_RESORT = "adjunct"

# Infinitives lose their objects to the front (`Lód trzeba skruszyć`), and adverbs their comparisons
# (`tak tragiczne jak`). A gap in a noun phrase is often a mistake, and in a coordination nearly always.
_GAP_PRICES = {"inf": 0.0, "adv": 0.0, "subst": 1.5, "conj": 3.0, "interp": 3.0}
_OTHER_GAP_PRICE = 0.5

_PARTS_OF_A_VERB = {"aux", "aglt", "cond", "neg"}
_GRIPS = {"punct": Grip.LOOSE, "abbrev_punct": Grip.FIRM, "conjunct": Grip.FIRM}


def is_pdb(labels: Sequence[str]) -> bool:
    return {"subj", "punct"} <= set(labels) and any(label.startswith(_LAST_RESORT) for label in labels)


def pdb_grammar(labels: Sequence[str]) -> Grammar:
    """A word is of kind 0, and a punctuation mark of kind 1."""

    def role_of(is_punctuation: bool, relation: str) -> Role:
        substitute = _SUBSTITUTES.get(relation, _LAST_RESORT)
        return Role(
            group=_GROUPS.get(relation, "word"),
            substitute=substitute if substitute in labels else _LAST_RESORT,
            cost=FORBIDDEN if relation in MARKS and not is_punctuation else 0.0,
            takes=frozenset({_PUNCTUATION}) if relation in _LEAVES else None,
            follows_head=relation in _FOLLOW_THEIR_HEADS,
        )

    return tabulate(labels, [False, True], role_of)


def gap_price(tag: str) -> float:
    """For a gap in the phrase of a word with this tag, in the units of the arcs' logits."""
    return _GAP_PRICES.get(tag.partition(":")[0], _OTHER_GAP_PRICE)


def grip(relation: str, attach_to: str) -> Grip:
    """Two gaps need no crossing arc: `będą [mi] dokuczać`, and `przyszedł [Cezary] i powiedział`."""
    if (relation in _PARTS_OF_A_VERB and attach_to == "V") or (relation, attach_to) == ("subj", "S"):
        return Grip.FREE
    return _GRIPS.get(relation, Grip.PLAIN)
