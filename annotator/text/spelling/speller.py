"""The steps of spelling in order: those that read a part's text, and those that read its words."""

import re
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from annotator.text.chunks import Cutting
from annotator.text.dictionary import Analyser
from annotator.text.parts import Part
from annotator.text.pieces import Entry
from annotator.text.spelling import markup, signs, typography
from annotator.text.spelling.diacritics import Restorer
from annotator.text.spelling.edits import Respelling, edited, keeps_segments, respelling
from annotator.text.spelling.genders import second_forms
from annotator.text.spelling.line_ends import broken_words, soft_breaks
from annotator.text.spelling.old_spelling import Modern, is_old_after, modern_form
from annotator.text.spelling.words import LetterRuns

Step = Callable[[str], Iterator[Respelling]]

# How far, in words, the signs of each kind reach.
_OLD_REACH = 300
_DIACRITICS_REACH, _CONTEXT_REACH = 8, 11

_CODE_BEFORE = re.compile(r"(?:\\|\w\.(?:pl|com|org|net|eu)/)\Z")
_CODE_AFTER = re.compile(r"\\|\.(?:pl|com|org|net|eu|info|html?|php|jpe?g|png|pdf|docx?|txt)\b")


class Speller:
    def __init__(self, analyser: Analyser) -> None:
        self._analyser = analyser
        self._signs = signs.Signs(analyser)
        self._restorer: Restorer | None = None
        self._modern: dict[str, Modern | None] = {}

    @property
    def n_characters(self) -> int:
        """Of the words whose diacritics it has weighed. They take as much memory as a chunk does."""
        return self._restorer.n_characters if self._restorer else 0

    def mend(self, part: Part) -> tuple[str, list[Respelling]]:
        """The part's text as it is to be cut, and the edits that made it so."""
        text, made = part.text, []
        boundaries = [
            offset - part.start for spans in part.sentences or [] for span in spans for offset in span
        ]
        for step in self._steps(part):
            edits = [
                edit for edit in step(text) if keeps_segments(edit, boundaries) or part.sentences is None
            ]
            if edits:
                text = edited(text, edits)
                made += edits
        return text, made

    def respell(
        self, text: str, cutting: Cutting, entries: list[Entry], part_starts: np.ndarray
    ) -> tuple[list[Respelling], list[int]]:
        """Edits of whole words in a block's text, and the places where a word that was two is to be cut."""
        if not self._analyser.is_polish or not len(cutting.entry):
            return [], []
        part = np.searchsorted(part_starts, cutting.start, "right") - 1
        piece_flags = self._signs.flags(entries)[cutting.entry]
        words = LetterRuns.of(cutting, entries, part, piece_flags & signs.LETTERS > 0)
        flags = np.bitwise_or.reduceat(piece_flags, words.first_piece)
        modern = self._modern_forms(words, flags)
        spellings = self._with_diacritics(words, flags) | {
            word: item.spelling for word, item in modern.items()
        }
        changed = sorted(spellings)
        edits, cuts = [], []
        parts, limits = words.part[changed].tolist(), part_starts.tolist()
        for word, own, (start, end) in zip(
            changed, parts, words.spans(np.array(changed, np.int64)), strict=True
        ):
            # In a file's name or a site's, diacritics are missing on purpose.
            before = _CODE_BEFORE.search(text, max(start - 6, limits[own]), start)
            if before or _CODE_AFTER.match(text, end, limits[own + 1]):
                continue
            edits.append(respelling(start, text[start:end], spellings[word]))
            if word in modern and modern[word].cut and edits[-1].text[: modern[word].cut].isalpha():
                cuts.append(start + modern[word].cut)
        return edits, cuts

    def _steps(self, part: Part) -> list[Step]:
        is_wrapped = part.document.line_breaks in ("auto", "wrapped")
        steps: list[Step] = [typography.fillers]
        # A part must have a piece.
        if markup.first_shown(part.document.text, part.start, part.end):
            steps += [markup.tags, markup.entities]
        steps += [typography.ligatures, partial(typography.thousands, across_lines=is_wrapped)]
        if is_wrapped:
            steps.append(soft_breaks)
        if self._analyser.is_polish:
            steps += [typography.marks, typography.powers, partial(second_forms, analyser=self._analyser)]
            if is_wrapped:
                steps.append(partial(broken_words, analyser=self._analyser))
        return steps

    def _modern_forms(self, words: LetterRuns, flags: np.ndarray) -> dict[int, Modern]:
        suspects = np.flatnonzero(flags & signs.OLD_SIGN)
        is_sure = np.zeros(len(words), bool)
        before = np.where(words.opens_paragraph[suspects], suspects, suspects - 1)
        for word, previous, form in zip(suspects, words.forms(before), words.forms(suspects), strict=True):
            modern = self._modern_form(form)
            is_sure[word] = modern is not None and (modern.is_sure or is_old_after(previous, form))
        if not is_sure.any():
            return {}
        near = np.flatnonzero(words.near(is_sure, _OLD_REACH) & (flags & signs.MAY_BE_OLD > 0))
        found = zip(near.tolist(), map(self._modern_form, words.forms(near)), strict=True)
        return {word: item for word, item in found if item}

    def _modern_form(self, word: str) -> Modern | None:
        if word not in self._modern:
            self._modern[word] = modern_form(word, self._analyser)
        return self._modern[word]

    def _with_diacritics(self, words: LetterRuns, flags: np.ndarray) -> dict[int, str]:
        is_sign = signs.may_lack_diacritics(words, flags)
        if not is_sign.any():
            return {}
        self._restorer = self._restorer or Restorer(self._analyser)
        seen = np.flatnonzero(words.near(is_sign, _CONTEXT_REACH))
        opens_passage = (np.diff(seen, prepend=-2) > 1) | (np.diff(words.part[seen], prepend=-1) > 0)
        is_open = words.near(is_sign, _DIACRITICS_REACH)[seen]
        spellings = self._restorer.restore(
            words.forms(seen), is_open, words.opens_paragraph[seen], opens_passage
        )
        return dict(zip(seen[list(spellings)].tolist(), spellings.values(), strict=True))
