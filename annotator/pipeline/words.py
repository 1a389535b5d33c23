"""Decodes what belongs to a single word: its token, lemma, tag, UPOS and features."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from annotator.columns import Columns
from annotator.model.values import Outputs
from annotator.model.vocabulary import Vocabulary
from annotator.pipeline import context
from annotator.pipeline.compounds import HYPHEN, CompoundWord, words_of
from annotator.pipeline.morphology import Morphology
from annotator.pipeline.prepare import Block
from annotator.pipeline.word_columns import WordColumns
from annotator.text.unknown.lemmatiser import JOINED_NAMES
from annotator.text.word_cache import CONTINUES

_WORD_OUTPUTS = ("begins", "tag", "tag_confidence", "rule", "case", "upos", "feats")


class WordDecoder:
    def __init__(self, vocabulary: Vocabulary, *, correct: bool) -> None:
        self._morphology = Morphology(vocabulary, use_correction=correct)
        self._columns = WordColumns(vocabulary)
        self._correct = correct

    def columns(self, block: Block, outputs: Outputs, firsts: np.ndarray, entries: np.ndarray) -> Columns:
        """`firsts` and `entries` give each segment's first piece and its entry in the word cache."""
        choices = _choices(outputs, firsts)
        words = self._morphology.words(block.word_cache, entries, choices)
        if self._correct and block.word_cache.analyser.is_polish:
            parts = block.pieces.part[firsts]
            context.mark_foreign(words, np.searchsorted(firsts, block.offsets))
            context.expand_abbreviations(words, parts)
            context.agree_on_guesses(words, parts)
        columns = self._columns.columns(words, choices)
        if compounds := _compounds(block, firsts, entries):
            self._label_compounds(compounds, block, outputs, columns)
        return columns

    def _label_compounds(
        self, compounds: dict[int, list[CompoundWord]], block: Block, outputs: Outputs, columns: Columns
    ) -> None:
        """Replaces their morphology in `columns`."""
        pieces, entries = np.array([word for words in compounds.values() for word in words]).T
        choices = _choices(outputs, pieces)
        table = pa.table(
            self._columns.columns(self._morphology.words(block.word_cache, entries, choices), choices)
        )
        rows = iter(table.to_pylist())
        wholes = []
        for words in compounds.values():
            labelled = [next(rows) for _ in words]
            # A form such as `biało` is not inflected, and leaves the lead to the next word.
            main = next((index for index, row in enumerate(labelled) if row["tag"] != "adja"), 0)
            lemmas = [row["token" if index < main else "lemma"] for index, row in enumerate(labelled)]
            wholes.append(labelled[main] | {"lemma": lemmas[-1] and HYPHEN.join(lemmas)})
        is_compound = np.zeros(len(columns["token"]), bool)
        is_compound[list(compounds)] = True
        for name in columns.keys() - {"token"}:
            column = pa.array(columns[name])
            column = column.dictionary_decode() if pa.types.is_dictionary(column.type) else column
            replacements = pa.array([row[name] for row in wholes], column.type)
            columns[name] = pc.replace_with_mask(column, is_compound, replacements)


def _choices(outputs: Outputs, pieces: np.ndarray) -> Outputs:
    """A copy of what the network says of these pieces as words."""
    arrays = {name: getattr(outputs, name) for name in _WORD_OUTPUTS}
    return Outputs(**{name: array.take(pieces, 0) for name, array in arrays.items() if array is not None})


def _compounds(block: Block, firsts: np.ndarray, entries: np.ndarray) -> dict[int, list[CompoundWord]]:
    """The words of each given token that has several pieces, and that the dictionary lacks as a whole."""
    pieces, word_cache = block.pieces, block.word_cache
    ends = np.append(firsts[1:], len(pieces))
    return {
        segment: words
        for segment in np.flatnonzero(pieces.given_segment[ends - 1] == CONTINUES).tolist()
        if not word_cache.entries[entries[segment]].analyses
        if not JOINED_NAMES.fullmatch(word_cache.entries[entries[segment]].form)
        if (words := words_of(range(firsts[segment], ends[segment]), pieces, word_cache))
    }
