"""A person's name: all its words share a case and a gender, which they settle together."""

import re

from annotator.names import endings
from annotator.names.commonness import commonness
from annotator.names.letters import PREPOSITIONS, cased_like
from annotator.names.name import Name, NameWord, hyphenated_parts
from annotator.names.person_words import PersonWord

_WELL_KNOWN = 8
_NUMERAL = re.compile("[IVX]+")
_SURELY_NOMINATIVE = re.compile(r"(?:[^aeiouyąęmjhw]|[sc]k[ia]|sław|[aeo]ch)$")
_ENGLISH = {"Marek": "Mark", "Jacek": "Jack", "Franek": "Frank"}
_FOREIGN_SPELLING = re.compile(r"[qvx]|[stp]h|oo|ee|ou|ck(?![ia])|(?:son|ton|ey|berg|ll|tt)$", re.IGNORECASE)


def person_forms(name: Name) -> list[str]:
    """The base form of each word."""
    words = name.words
    forms = [word.form for word in words]
    declined = _declined(words)
    if not declined or _is_nominative([words[index] for index in declined]):
        return forms
    if _is_plain([words[index] for index in declined]):
        for index in declined:
            forms[index] = words[index].lemma
        return _in_english(words, forms)
    last = declined[-1]
    if len(declined) > 1 and _is_shared_surname(words[declined[0]], words[last]):
        return _one_of_family(name, declined)
    parts = {index: _halves(words[index], is_last=index == last) for index in declined}
    scores = [half.scores for halves in parts.values() for half in halves]
    totals = list(map(sum, zip(*scores, strict=True)))
    best = totals.index(max(totals))
    for index, halves in parts.items():
        forms[index] = "-".join(half.nominative(best) for half in halves)
    return _in_english(words, forms)


def _declined(words: tuple[NameWord, ...]) -> list[int]:
    """Not initials, numerals, particles such as `van der`, or what follows `z` in `Jan z Kęt`."""
    declined = []
    for index, word in enumerate(words):
        form = word.form
        if index and form in PREPOSITIONS:
            break
        if len(form) < 2 or not form[0].isalpha() or _NUMERAL.fullmatch(form):
            continue
        if len(words) == 1 or not (word.tag.startswith("brev") or (form.islower() and len(form) < 4)):
            declined.append(index)
    return declined


def _is_nominative(words: list[NameWord]) -> bool:
    """Most names are, and need no dictionary."""
    return all(":nom:" in word.tag for word in words) and bool(_SURELY_NOMINATIVE.search(words[-1].form))


def _is_plain(words: list[NameWord]) -> bool:
    """Whether the model gave every word one tag and a well-known lemma, which need no second look."""
    tag = words[0].tag
    return tag.startswith("subst:sg") and all(
        word.tag == tag
        and commonness(word.lemma) >= _WELL_KNOWN
        and (word.lemma == word.form) == (":nom:" in tag)
        for word in words
    )


def _is_shared_surname(first: NameWord, last: NameWord) -> bool:
    plural = last.form.endswith(("cy", "ich", "imi", "im", "owie", "ów", "om", "ami", "ach"))
    return plural and ":sg:" in first.tag and ":pl:" in last.tag


def _one_of_family(name: Name, declined: list[int]) -> list[str]:
    """`Marii Kaczyńskich`, from `Lecha i Marii Kaczyńskich`, is `Maria Kaczyńska`."""
    words, last = name.words, declined[-1]
    forms = person_forms(name._replace(words=words[:last])) + [word.form for word in words[last:]]
    if any(word.form in ("i", "oraz", ",") for word in words):
        forms[last:] = person_forms(name._replace(words=words[last:]))
        return forms
    surname = cased_like(forms[last], words[last].lemma or forms[last])
    if re.search("(?:[sc]|dz)k[ia]$", surname):
        surname = surname[:-1] + ("a" if forms[declined[0]].endswith("a") else "i")
    forms[last] = surname
    return forms


def _halves(word: NameWord, *, is_last: bool) -> list[PersonWord]:
    """Of a double-barrelled name."""
    if "-" not in word.form or endings.without_marked_ending(word.form):
        return [PersonWord(word, is_last=is_last)]
    *first, last = hyphenated_parts(word)
    return [*(PersonWord(part, is_last=False) for part in first), PersonWord(last, is_last=is_last)]


def _in_english(words: tuple[NameWord, ...], forms: list[str]) -> list[str]:
    """`Marka` is `Mark` before a foreign surname."""
    if forms[0] in _ENGLISH and forms[0] != words[0].form and _FOREIGN_SPELLING.search(" ".join(forms[1:])):
        return [_ENGLISH[forms[0]], *forms[1:]]
    return forms
