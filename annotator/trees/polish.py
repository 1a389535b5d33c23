"""Derives spines for Polish from tags and a dependency tree in the PDB scheme.

The target is Zależnica (Krasnowska-Kieraś 2025, §1.2.3). A word projects a preterminal and a phrase (`NP>N`),
and its dependents hang from a second phrase above those (`NP>NP>N`) or, under a finite verb, from the clause
(`S>VP>V`). A conjunction projects the category of its conjuncts. The rules read tags and the tree's shape.
Of the relations they read only `conjunct`, `subj` and `aux`, which they guess where a treebank gives none.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from annotator.trees.hybrid import SEPARATOR, top_down

_FINITE = {"fin", "praet", "bedzie", "impt", "imps", "pred", "winien"}

# The preterminal for each grammatical class of either tagset. All others, foreign words too, are nouns.
_PRETERMINALS = {
    word_class: preterminal
    for preterminal, classes in {
        "V": [*_FINITE, "inf", "pcon", "pant"],
        "Adj": ["adj", "adja", "adjp", "adjc", "padj", "ppas", "pact", "pacta"],
        "Adv": ["adv", "padv"],
        "Num": ["num", "numcol", "numcomp", "dig", "romandig"],
        "Prep": ["prep"],
        "Comp": ["comp"],
        "Conj": ["conj"],
        "Part": ["part", "qub"],
        "Punct": ["interp"],
        "Brev": ["brev"],
        "Interj": ["interj", "emo"],
        "Aux": ["aglt"],
    }.items()
    for word_class in classes
}
_PHRASES = {"N": "NP", "Brev": "NP", "Adj": "AdjP", "Adv": "AdvP", "V": "VP"}
_PARTICLES = {"nie": "Neg", "się": "Refl", "by": "Aux"}
_AUXILIARIES = {"być", "bywać", "zostać", "zostawać"}
# The old tagset calls these prepositions or conjunctions.
_COMPARATIVES = {"niż", "niżli", "aniżeli", "jak", "jako", "niczym"}
_RELATIVES = {
    *("który", "jaki", "czyj", "kto", "co", "ile", "czy"),
    *("gdzie", "skąd", "dokąd", "którędy", "kiedy", "jak", "dlaczego", "czemu"),
}


@dataclass(slots=True, eq=False)
class _Word:
    position: int
    lemma: str
    tag: list[str]
    relation: str | None
    preterminal: str
    head: "_Word | None" = None
    dependents: list["_Word"] = field(default_factory=list)
    # Categories from the bottom up, and the index in the head's list at which this word hangs.
    spine: list[str] = field(default_factory=list)
    level: int = 0

    def having(self, relation: str) -> list["_Word"]:
        return [word for word in self.dependents if word.relation == relation]

    @property
    def phrases(self) -> list["_Word"]:
        return [word for word in self.dependents if word.preterminal != "Punct"]

    @property
    def category(self) -> str:
        return self.spine[-1] if self.spine else ""


def derive_spines(
    *,
    forms: Sequence[str],
    lemmas: Sequence[str | None],
    tags: Sequence[str | None],
    heads: Sequence[int],
    relations: Sequence[str | None],
) -> list[tuple[str, str | None, int | None]]:
    """Each token's spine, attach_to and attach_height, needing none of the assembler's repairs.

    Heads count from 1, with 0 for the root. Raises ValueError unless they form one tree.
    """
    words = [
        _word(position, *columns)
        for position, columns in enumerate(zip(forms, lemmas, tags, relations, strict=True), 1)
    ]
    order = [words[position - 1] for position in top_down(heads)]
    for word, head in zip(words, heads, strict=True):
        if head:
            word.head = words[head - 1]
            word.head.dependents.append(word)
    for word in reversed(order):
        if word.preterminal == "Punct" and word.phrases:
            word.preterminal = "Conj"
        _guess_relations(word)
        _project(word)
    for word in order[1:]:
        if _is_subordinate_without_complementiser(word):
            _wrap(word, "CP", _subtree(word))
    _wrap(order[0], "ROOT", words)
    for word in order:
        _drop_repeats(word)
    return [_columns(word) for word in words]


def _word(position: int, form: str, lemma: str | None, tag: str | None, relation: str | None) -> _Word:
    lemma, parts = (lemma or form).lower(), (tag or "").split(":")
    preterminal = _PRETERMINALS.get(parts[0], "N")
    if preterminal == "Part":
        preterminal = _PARTICLES.get(lemma, preterminal)
    elif preterminal in ("Prep", "Conj") and lemma in _COMPARATIVES and (lemma, parts[0]) != ("jak", "conj"):
        preterminal = "Comp"
    return _Word(position, lemma, parts, relation, preterminal)


def _guess_relations(word: _Word) -> None:
    """Fill in, for dependents that have no relation, those that the rules read."""
    unknown = [other for other in word.phrases if other.relation is None]
    conjunct = None
    if word.preterminal == "Conj" and unknown:
        # What follows a conjunction is a conjunct, unless it is a particle or an adjunct of all the clauses.
        following = [other for other in word.phrases if other.position > word.position] or word.phrases
        likely = [other for other in following if other.category != "Part"] or following
        conjunct = next((other for other in likely if other.category == "S"), likely[0]).category
    for other in unknown:
        if other.category == conjunct:
            other.relation = "conjunct"
        elif other.category == "NP" and "nom" in other.tag:
            other.relation = "subj"
        elif other.lemma in _AUXILIARIES and other.preterminal == "V" and word.preterminal != "Comp":
            is_bare = all(below.preterminal in ("Aux", "Neg") for below in other.dependents)
            other.relation = "aux" if is_bare else None


def _project(word: _Word) -> None:
    """Give a word its spine, and its dependents, which have theirs, their levels on it."""
    preterminal = word.preterminal
    if preterminal == "Conj" and word.phrases:
        _coordinate(word)
        return
    if preterminal in _PHRASES:
        word.spine = [preterminal, _PHRASES[preterminal], _PHRASES[preterminal]]
    elif preterminal == "Num":
        word.spine = ["Num", "NumP", "NP" if word.tag[0].startswith("num") else "NumP"]
    elif preterminal == "Prep":
        adjectival = [other.category for other in word.phrases if other.position > word.position][:1]
        word.spine = ["Prep", "PrepAdjP" if adjectival == ["AdjP"] else "PrepNP"]
    elif preterminal == "Comp" and word.phrases:
        clausal = any(other.category in ("S", "VP", "CP") for other in word.phrases)
        if not clausal:
            word.spine = ["Comp", "Compar" if word.lemma in _COMPARATIVES else "CP"]
        else:  # With no main clause above it, this is the sentence itself.
            word.spine = ["Comp", "CP" if word.head else "S"]
    elif preterminal == "Refl":
        word.spine = ["Refl", "Part"]
    elif word.tag[0] == "aglt" and not word.dependents:
        word.spine = []
    else:
        word.spine = [preterminal]
    if preterminal in _PHRASES:
        _take_auxiliaries(word)
    for other in word.dependents:
        if _is_part_of_form(other, word):
            other.level = 0
        elif preterminal == "Num" and other.category in ("Part", "AdvP", "NumP"):
            other.level = 1
        else:
            other.level = len(word.spine) - 1


def _take_auxiliaries(word: _Word) -> None:
    """A finite verb heads a clause, and so does any word with a finite auxiliary, as in PDB's passive."""
    auxiliaries = word.having("aux")
    if word.tag[0] in _FINITE or any(other.category == "S" for other in auxiliaries):
        word.spine[-1] = "S"
    elif any(other.category == "VP" for other in auxiliaries):
        word.spine[-1] = "VP"
    for other in auxiliaries:
        if word.preterminal == "V" and not other.dependents:
            other.spine = []
        else:
            _demote_clause(other)


def _is_part_of_form(word: _Word, head: _Word) -> bool:
    """Whether two segments make one form: `nie zrobił by m`, `będzie robić`, an abbreviation and its dot."""
    if head.preterminal == "Brev":
        return word.lemma == "." and word.position == head.position + 1 and word.relation != "punct"
    return head.preterminal == "V" and word.category in ("", "Aux", "Neg")


def _coordinate(word: _Word) -> None:
    """Conjuncts join at one level, and what they share joins above it (the thesis's Figure 1.8)."""
    conjuncts = word.having("conjunct") or word.phrases
    shared = [other for other in word.phrases if other not in conjuncts]
    categories = Counter(other.category for other in conjuncts if other.spine and other.category != "Conj")
    category = "S" if "S" in categories else max(categories, key=categories.__getitem__, default="Conj")
    word.spine = ["Conj", category, category]
    if category == "S" and len(conjuncts) > 1 and _share_a_subject(word, conjuncts):
        word.spine[1] = "VP"
        for other in conjuncts:
            _demote_clause(other)
    elif category in ("AdjP", "VP"):
        _take_auxiliaries(word)
    first, last = min(word.position, conjuncts[0].position), max(word.position, conjuncts[-1].position)
    # A clause takes its adjuncts itself, and the first half of `albo ... albo` is not a shared modifier.
    has_two_levels = word.spine[1] != word.spine[2] or (
        category != "S" and any(other.category != "Conj" for other in shared)
    )
    for other in word.dependents:
        is_inner_punctuation = other.preterminal == "Punct" and first < other.position < last
        is_inner = other in conjuncts or other.category == "Conj" or is_inner_punctuation
        other.level = 2 if has_two_levels and not is_inner else 1


def _share_a_subject(word: _Word, conjuncts: list[_Word]) -> bool:
    """Whether verbs, not clauses, are joined: none has its own subject, and they have one or agree."""
    if any(other.having("subj") or other.category != "S" for other in conjuncts):
        return False
    agreement = {tuple(other.tag[:3]) for other in conjuncts}
    return bool(word.having("subj")) or (len(agreement) == 1 and conjuncts[0].preterminal == "V")


def _demote_clause(word: _Word) -> None:
    word.spine = ["VP" if category == "S" else category for category in word.spine]


def _is_subordinate_without_complementiser(word: _Word) -> bool:
    """A relative clause or an indirect question: it opens with a pronoun such as `który`."""
    assert word.head is not None
    if word.category != "S" or word.relation == "conjunct" or word.head.preterminal == "Comp":
        return False
    for other in _subtree(word):
        if other.lemma in _RELATIVES or (other.head is word and other.category == "Comp"):
            return True
        if other.preterminal not in ("Punct", "Prep", "N"):
            break
    return False


def _subtree(word: _Word) -> list[_Word]:
    found = [word]
    for other in found:
        found.extend(other.dependents)
    return sorted(found, key=lambda other: other.position)


def _wrap(word: _Word, category: str, subtree: list[_Word]) -> None:
    """Put a node on top of a spine, and move to it the punctuation at the edges of the word's subtree."""
    word.spine.append(category)
    for edge in (subtree, subtree[::-1]):
        for other in edge:
            if other.preterminal != "Punct" and other.category != "Comp":
                break
            if other.head is word and not _is_part_of_form(other, word):
                other.level = len(word.spine) - 1


def _drop_repeats(word: _Word) -> None:
    """Remove each node whose only child has the same category."""
    used = {other.level for other in word.dependents}
    spine = word.spine
    kept = [
        level for level in range(len(spine)) if not level or level in used or spine[level] != spine[level - 1]
    ]
    word.spine = [spine[level] for level in kept]
    for other in word.dependents:
        other.level = kept.index(other.level)


def _columns(word: _Word) -> tuple[str, str | None, int | None]:
    spine = SEPARATOR.join(reversed(word.spine))
    if word.head is None:
        return spine, None, None
    below = word.head.spine[: word.level + 1]
    return spine, below[-1], below.count(below[-1])
