"""Holds a predicted lemma to being real: the dictionary's, one that fits a paradigm, or the form itself."""

import re
from collections.abc import Sequence
from operator import attrgetter

from annotator.text.dictionary import Analyser, Analysis, analyses_of
from annotator.text.lemmas import CAPITALISED
from annotator.text.tagset import FOREIGN, parts_of
from annotator.text.unknown.analogies import log_count
from annotator.text.unknown.attached import stem_of
from annotator.text.unknown.guessing import MAX_ACRONYM, Guess, Prediction, guess, likeness

_LEMMA = attrgetter("lemma")
# It ends in a few letters, and is no address, file name or hashtag.
_INFLECTABLE = re.compile(r"[\w'’&+-]*[^\W\d_]{3}")
_CAPITALISED = r"[^\W\d_a-ząćęłńóśźż][a-ząćęłńóśźż]{2,}"
JOINED_NAMES = re.compile(rf"{_CAPITALISED}(?:-{_CAPITALISED})+")


def lemmas_of(
    form: str, predicted: Prediction, analyses: Sequence[Analysis], analyser: Analyser
) -> list[Guess]:
    """What the word may be, the likeliest first. Only an unknown word may get another tag."""
    lemma, tag = predicted.lemma, predicted.tag

    def only(lemma: str) -> list[Guess]:
        return [Guess(1.0, lemma, tag)]

    if tag == FOREIGN:
        return only(form)
    if not form.isalpha():
        if not any(map(str.isalpha, form)):
            return only(lemma)
        if (stem := stem_of(form)) and (not analyses or lemma.lower() == stem.lower()):
            return only(lemma if analyses and stem[1:].islower() and has_lemma(analyses, lemma) else stem)
    if has_lemma(analyses, lemma):
        return only(lemma)
    if tag.startswith("brev"):
        return only(_expansion(form, lemma, analyses, analyser))
    analyses = [item for item in analyses if not item.reading.tags[0].startswith("brev")]
    if analyses and _is_real(lemma, form, predicted, analyses, analyser):
        return only(lemma)
    if form.isupper() and len(form) <= MAX_ACRONYM and lemma.lower() == form.lower() and analyses:
        return only(lemma)
    if not _INFLECTABLE.fullmatch(form):
        return only(_nearest(analyses, tag) if analyses else _itself(form, lemma))
    if not analyses and JOINED_NAMES.fullmatch(form):
        return only(_joined(form.split("-"), predicted, analyser))
    guesses = guess(form, predicted, analyses)
    return [item._replace(tag=tag) for item in guesses] if analyses else guesses


def has_lemma(analyses: Sequence[Analysis], lemma: str) -> bool:
    return lemma in map(_LEMMA, analyses)


def _is_real(
    lemma: str, form: str, predicted: Prediction, analyses: Sequence[Analysis], analyser: Analyser
) -> bool:
    """Whether the network's lemma for a known form may stand, though no analysis has it.

    The treebanks have such lemmas: `się` for `sie`, `Zjednoczony` in a name. A noun that is used as a name
    is left to the guesses, so that its forms can agree.
    """
    if lemma[0].isupper() and predicted.tag.startswith("subst"):
        return False
    return lemma.lower() == form.lower() or bool(analyses_of(analyser, lemma))


def _nearest(analyses: Sequence[Analysis], tag: str) -> str:
    def preference(item: Analysis) -> tuple[float, int]:
        return max(likeness(other, tag) for other in item.reading.tags), -item.reading.rank

    return max(analyses, key=preference).lemma


def _itself(form: str, lemma: str) -> str:
    """The form, less the capital that begins a sentence."""
    return lemma if form[1:].islower() and lemma == form.lower() else form


def _expansion(form: str, lemma: str, analyses: Sequence[Analysis], analyser: Analyser) -> str:
    """The network's if it is made of words and has the form's letters, else the dictionary's or the form."""
    letters = iter(lemma.lower())
    has_letters = all(letter in letters for letter in form.lower() if letter.isalpha())
    if lemma == form or (
        has_letters and all(analyses_of(analyser, word) for word in re.split(r"[\s_]", lemma))
    ):
        return lemma
    expansions = [item for item in analyses if item.reading.tags[0].startswith("brev")]
    return _nearest(expansions, "brev") if expansions else _itself(form, lemma)


def _joined(names: list[str], predicted: Prediction, analyser: Analyser) -> str:
    """Each part of a name such as `Bielska-Białej` inflects by itself, all in one case."""
    readings = [
        [
            (lemma.capitalize(), tag)
            for lemma, reading in analyses_of(analyser, name)
            for tag in reading.tags
            if tag.startswith("subst:sg") or tag.endswith(":pt")
        ]
        for name in names
    ]
    cases = [{parts_of(tag).case for _, tag in own} for own in readings if own]
    shared = set.intersection(*cases) if cases else set()
    own_case = parts_of(predicted.tag).case
    allowed = shared if shared and own_case not in shared else {own_case}

    def lemma_of(name: str, own: list[tuple[str, str]], *, is_last: bool) -> str:
        if fitting := [lemma for lemma, tag in own if parts_of(tag).case in allowed]:
            lemma = max(fitting, key=log_count)
            return lemma if is_last or log_count(lemma) >= log_count(name) else name
        if own and not is_last:
            return name
        lemma = guess(name, Prediction(name, predicted.tag, CAPITALISED, sureness=1))[0].lemma
        # The first part of a foreign name seldom inflects: `Coca-Coli`.
        return lemma if is_last or log_count(lemma) > log_count(name) else name

    lemmas = [
        lemma_of(name, own, is_last=name is names[-1]) for name, own in zip(names, readings, strict=True)
    ]
    return "-".join(lemmas)
