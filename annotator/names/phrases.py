"""A name that is a noun phrase: its main noun goes into the nominative, with the words that agree with it."""

from annotator.names import adjectives, nouns
from annotator.names.agreement import (
    agrees_with_next,
    is_attribute,
    is_mistagged_adjective,
    is_patron,
    may_be_adjective,
    modifies_next,
)
from annotator.names.letters import GENERIC, PREPOSITIONS, cased_like
from annotator.names.lexemes import Inflection, cell_of, is_adjective
from annotator.names.main_word import read_noun
from annotator.names.name import Name
from annotator.text.tagset import CASES

_ABBREVIATED = {
    **dict.fromkeys(["ul", "al", "gm", "dol", "rz", "płn", "zat"], "f"),
    **dict.fromkeys(["woj", "jez", "os"], "n"),
    **dict.fromkeys(["pl", "pow", "płw"], "m3"),
}
_LINKS = frozenset(["-", "–", ",", "i", "oraz"])
_BEFORE_THE_NOUN = ("adj", "ppas", "pact", "conj", "adv", "romandig")


class NounPhrase:
    """The words of a name, which `decline` puts into their base forms."""

    def __init__(self, name: Name, kind: str) -> None:
        self._name, self._words, self._kind = name, name.words, kind
        self._forms = [word.form for word in name.words]

    def decline(self) -> list[str]:
        head = self._main_word()
        if head is None:
            self._adjectives_alone()
        elif self._forms[head].lower() in _ABBREVIATED and head + 1 < len(self._words):
            self._after_abbreviation(head)
        elif not self._words[head].tag.startswith("brev"):
            self._around_noun(head)
        return self._forms

    def _main_word(self) -> int | None:
        """The first word that is no sign, number or adjective."""
        # In a place's name an abbreviation is an adjective: `W. Brytanii`, `St. Petersburgu`.
        skipped = (*_BEFORE_THE_NOUN, "brev") if self._name.type.startswith("placeName") else _BEFORE_THE_NOUN
        for index, word in enumerate(self._words):
            if word.tag.startswith("prep") and word.form.lower() in PREPOSITIONS:
                return None
            if word.form.lower() in _ABBREVIATED:
                return index
            if not word.form[0].isalpha() or word.tag.startswith(skipped):
                continue
            if not is_mistagged_adjective(self._name, index):
                return index
        return None

    def _around_noun(self, head: int) -> None:
        words, forms = self._words, self._forms
        before = [index for index in range(head) if may_be_adjective(words[index])]
        following = words[head + 1] if head + 1 < len(words) else None
        after = [head + 1] if following and is_adjective(following.tag) and following.to_head <= 0 else []
        agreeing = [adjectives.cells_by_ending(forms[index]) for index in before + after]
        alone = len(words) == 1 or self._kind == "settlement"
        forms[head], cell, foreign = read_noun(words[head], self._kind if alone else "phrase", agreeing)
        if cell and cell.number == "pl" and self._is_first_of_several(head):
            forms[head], cell = cased_like(words[head].form, words[head].lemma), cell._replace(number="sg")
        if cell and cell.case != "nom":
            for index in before:
                self._adjective(index, cell)
            self._following(head, cell)
        if foreign and ":nom:" not in words[head].tag:
            self._ending_further_on(head)

    def _is_first_of_several(self, head: int) -> bool:
        """Whether it is as `ulic Wilczej`, from `ulic Wilczej i Kruczej`."""
        several = any(form in _LINKS for form in self._forms)
        return self._words[head].lemma in GENERIC and head + 1 < len(self._words) and not several

    def _adjective(self, index: int, cell: Inflection) -> None:
        form = self._forms[index]
        if cell in adjectives.cells_by_ending(form):
            self._forms[index] = cased_like(form, adjectives.nominative(form, cell.number, cell.gender))

    def _following(self, head: int, cell: Inflection) -> None:
        for index in range(head + 1, len(self._words)):
            word = self._words[index]
            if word.form in _LINKS or word.tag.startswith(("adja", "adv")):
                continue
            if is_patron(self._name, index) and (cell.case == "gen" or cell.gender == "f"):
                return
            if cell in adjectives.cells_by_ending(word.form) and is_attribute(word, self._kind):
                if cell.case == "gen" and modifies_next(self._name, index, head):
                    return
                self._adjective(index, cell)
            elif not self._apposition(index, cell):
                return

    def _apposition(self, index: int, cell: Inflection) -> bool:
        """Declines a second noun of the same case: `Górze Kalwarii`, `Prawa i Sprawiedliwości`."""
        word = self._words[index]
        if not word.form[0].isalpha() or word.tag.startswith(("prep", "brev")):
            return False
        linked = self._words[index - 1].form in _LINKS
        tagged = cell_of(word.tag)
        if self._kind != "settlement" and not linked:
            if cell.case == "gen" or not tagged or tagged.case != cell.case:
                return False
        elif tagged and tagged.case == "nom" and self._kind != "settlement":
            return False
        expected = (tagged or cell)._replace(case=cell.case)
        base, own, _ = read_noun(word._replace(tag=":".join(["subst", *expected])), self._kind)
        if own is None or own.case != cell.case:
            return False
        self._forms[index] = base
        return True

    def _ending_further_on(self, head: int) -> None:
        """After words that take no ending, another may: `Deutsche Banku`, `Sri Lance`, `FC Barcelony`."""
        for index in range(head + 1, len(self._words)):
            word = self._words[index]
            if self._forms[index] != word.form or word.tag.startswith("prep") or word.form in ("im", "nr"):
                return
            if word.form[0].isalpha() and not is_adjective(word.tag) and ":nom:" not in word.tag:
                self._forms[index], cell, foreign = read_noun(word, "phrase")
                if cell and not foreign:
                    for before in range(head + 1, index):
                        if is_adjective(self._words[before].tag):
                            self._adjective(before, cell)
                    if cell.case != "nom":
                        self._following(index, cell)
                    return

    def _after_abbreviation(self, head: int) -> None:
        """`ul. Długiej`, `woj. pomorskim`: the abbreviation gives the gender."""
        singular = {Inflection("sg", case, _ABBREVIATED[self._forms[head].lower()]) for case in CASES}
        for index in range(head + 1, len(self._words)):
            word = self._words[index]
            if word.form in (".", "-") or word.tag.startswith("adja"):
                continue
            cells = [cell for cell in adjectives.cells_by_ending(word.form) if cell in singular]
            if not cells or not is_attribute(word, self._kind):
                return
            if is_patron(self._name, index) or agrees_with_next(self._name, index):
                return
            self._adjective(index, cells[0])

    def _adjectives_alone(self) -> None:
        """`Wyborczej`, `Białej Podlaskiej`, `Zielonych`."""
        cell = None
        for index, word in enumerate(self._words):
            if word.tag.startswith("prep"):
                return
            if may_be_adjective(word):
                tagged = cell_of(word.tag)
                cells = adjectives.cells_by_ending(word.form)
                if self._kind == "institution" and word.form.endswith(("ch", "mi")):
                    # A party or a team is its members.
                    cells = [cell for cell in cells if cell.gender == "m1"]
                cell = cell or max(cells, key=lambda cell: nouns.likeness(cell, tagged))
                if cell.case != "nom":
                    self._adjective(index, cell)
