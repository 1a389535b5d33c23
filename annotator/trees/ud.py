"""The hard rules of Universal Dependencies, version 2, on relations and parts of speech."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from annotator.trees.grammar import (
    FORBIDDEN,
    OBJECT,
    ROOT_RELATION,
    SUBJECT,
    Grammar,
    Role,
    tabulate,
)

RETAGGING = 4.5
"""The cost of a relation that changes the word's UPOS."""


def _set(names: str) -> frozenset[str]:
    return frozenset(names.split())


UPOS = _set("ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X")
RELATIONS = _set(
    "acl advcl advmod amod appos aux case cc ccomp clf compound conj cop csubj dep det discourse dislocated "
    "expl fixed flat goeswith iobj list mark nmod nsubj nummod obj obl orphan parataxis punct reparandum "
    "root vocative xcomp"
)

# For the relations that not every word may have: the UPOS that is typical, and all that are permitted.
_PARTS_OF_SPEECH = {
    "advmod": ("ADV", _set("ADV ADJ CCONJ DET PART SYM")),
    "aux": ("AUX", _set("AUX")),
    "case": ("ADP", UPOS - _set("PROPN ADJ PRON DET NUM AUX")),
    "cc": ("CCONJ", _set("CCONJ SCONJ ADP ADV PART SYM X")),
    "cop": ("AUX", _set("AUX PRON DET SYM")),
    "det": ("DET", _set("DET PRON")),
    "expl": ("PRON", _set("PRON DET PART")),
    "mark": ("SCONJ", _set("SCONJ CCONJ ADP ADV PART SYM VERB X")),
    "nummod": ("NUM", _set("NUM NOUN SYM")),
}
_PARTICLES = {"advmod:emph", "advmod:neg"}
_OF_EXPRESSIONS = _set("advmod case cc det mark")
"""Relations that a fixed expression may have whatever its first word is."""

# The only dependents that function words take.
_NEGATION = "negation"
_OF_ANY = _set("goeswith reparandum conj punct") | {_NEGATION}
_OF_AUXILIARIES = _OF_ANY | {"fixed", "cc"}
_OF_MARKERS = _OF_AUXILIARIES | {"advmod", "obl"}
_TAKES = {
    "aux": _OF_AUXILIARIES,
    "cop": _OF_AUXILIARIES,
    "case": _OF_MARKERS,
    "mark": _OF_MARKERS,
    "clf": _OF_MARKERS,
    "det": _OF_MARKERS | _set("det case clf flat compound discourse parataxis"),
    "cc": _OF_ANY | {"fixed"},
    "fixed": _OF_ANY,
    "goeswith": _set(""),
}
_OF_POSSESSIVES = _TAKES["det"] | _set("appos acl nmod")

_GROUPS = {"nsubj": SUBJECT, "csubj": SUBJECT, "obj": OBJECT}
_NOMINALS = _set("NOUN PROPN PRON")
_OF_NOMINALS = _set("nsubj obj iobj obl vocative dislocated expl nmod")
_FOLLOW_THEIR_HEADS = _set("conj fixed flat goeswith appos")
_SUBSTITUTES = {
    "obj": "iobj",
    "obl": "nmod",
    "nsubj": "obj",
    "det": "amod",
    "cop": "parataxis",
    "advmod": "obl",
}
OBSOLETE_IN_POLISH = {"obl:cmpr": "advcl:cmp", "advcl:cmpr": "advcl:cmp"}
"""Relations of PDB-UD's earlier releases, and what it has now."""


class Trait(IntEnum):
    """What the rules ask of a word besides its UPOS."""

    NONE = 0
    NEGATION = 1
    POSSESSIVE = 2
    AUXILIARY = 3
    COPULA = 4
    """A copula may also be an auxiliary."""
    EXPRESSION = 5
    """The network takes it for the first word of a fixed expression."""
    SETTLED = 6
    """No relation may change its UPOS."""


class Kind(NamedTuple):
    upos: str
    """Empty if it is unknown."""
    trait: Trait


class Language(NamedTuple):
    """What a model lets us check."""

    is_polish: bool
    lists_auxiliaries: bool
    """Whether only words with the trait may be auxiliaries and copulas."""


def is_ud(labels: Sequence[str]) -> bool:
    return {universal(label) for label in labels} <= RELATIONS


def universal(relation: str) -> str:
    return relation.partition(":")[0]


def fitting_upos(upos: str, relation: str) -> str:
    """The UPOS itself if the relation permits it, and else the one that the relation implies."""
    _, permitted = _PARTS_OF_SPEECH.get(universal(relation), (upos, UPOS))
    return upos if not upos or upos in permitted else _typical_upos(relation)


def _typical_upos(relation: str) -> str:
    return "PART" if relation in _PARTICLES else _PARTS_OF_SPEECH[universal(relation)][0]


def expression_upos(upos: str, relation: str) -> str:
    """The UPOS of a fixed expression with this relation, given a guess at it, which may be empty."""
    base = universal(relation)
    if base not in _PARTS_OF_SPEECH:
        return upos
    if base not in _OF_EXPRESSIONS:
        return ""
    return fitting_upos(upos, relation) if upos else _typical_upos(relation)


def ud_grammar(labels: Sequence[str], kinds: Sequence[Kind], language: Language) -> Grammar:
    return tabulate(labels, kinds, lambda kind, relation: _role(kind, relation, language))


def _role(kind: Kind, relation: str, language: Language) -> Role:
    base = universal(relation)
    if kind.upos == "PUNCT":
        cost = 0.0 if base in ("punct", ROOT_RELATION) else FORBIDDEN
        return Role("punct", "punct", cost, takes=_set("punct"))
    if language.is_polish and relation in OBSOLETE_IN_POLISH:
        return Role(base, OBSOLETE_IN_POLISH[relation], FORBIDDEN)
    upos = fitting_upos(kind.upos, relation)
    refuses = set()
    if upos in _NOMINALS and base in _OF_NOMINALS:
        refuses.add("obl")
    if kind.upos == "PROPN":
        refuses.add("fixed")
    if _is_forbidden(kind, base, language):
        cost = FORBIDDEN
    elif upos == kind.upos or (kind.trait == Trait.EXPRESSION and base in _OF_EXPRESSIONS):
        cost = 0.0
    else:
        cost = FORBIDDEN if kind.trait == Trait.SETTLED else RETAGGING
    is_possessive = (base, upos, kind.trait) == ("det", "DET", Trait.POSSESSIVE)
    return Role(
        group=_group(kind, relation),
        substitute=_SUBSTITUTES.get(base, "dep"),
        cost=cost,
        takes=_OF_POSSESSIVES if is_possessive else _TAKES.get(base),
        refuses=frozenset(refuses),
        follows_head=base in _FOLLOW_THEIR_HEADS,
    )


def _is_forbidden(kind: Kind, base: str, language: Language) -> bool:
    if language.lists_auxiliaries and base == "aux":
        return kind.trait not in (Trait.AUXILIARY, Trait.COPULA)
    if language.lists_auxiliaries and base == "cop":
        return kind.trait != Trait.COPULA
    return base == "punct" or (base == "fixed" and kind.upos == "PROPN")


def _group(kind: Kind, relation: str) -> str:
    base = universal(relation)
    if base == "advmod" and kind.trait == Trait.NEGATION:
        return _NEGATION
    return base if relation.endswith(":outer") else _GROUPS.get(base, base)
