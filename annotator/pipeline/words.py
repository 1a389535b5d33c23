"""Decodes what belongs to a single word: its token, lemma, tag, UPOS and features."""

import numpy as np
import pyarrow as pa

from annotator.columns import Columns, confidence_column
from annotator.model.values import Outputs
from annotator.model.vocabulary import Vocabulary
from annotator.pipeline.compounds import HYPHEN, Word, words_of
from annotator.pipeline.morphology import Morphology
from annotator.pipeline.prepare import Block
from annotator.text.word_cache import CONTINUES


class WordDecoder:
    def __init__(self, vocabulary: Vocabulary, *, correct: bool) -> None:
        self._morphology = Morphology(vocabulary, use_correction=correct)
        self._upos = pa.array(vocabulary.labels.get("upos", []), pa.string())

    def columns(self, block: Block, outputs: Outputs, firsts: np.ndarray, entries: np.ndarray) -> Columns:
        """`firsts` and `entries` give each segment's first piece and its entry in the word cache."""
        columns: Columns = {**self._morphology.columns(block.word_cache, entries, outputs.at(firsts))}
        main_pieces = firsts.copy()
        if compounds := _compounds(block, firsts, entries):
            self._label_compounds(compounds, block, outputs, main_pieces, columns)
        if outputs.tag_confidence is not None:
            columns["tag_confidence"] = confidence_column(outputs.tag_confidence[main_pieces])
        if outputs.upos is not None:
            columns["upos"] = self._upos.take(outputs.upos[main_pieces])
        return columns

    def _label_compounds(
        self,
        compounds: dict[int, list[Word]],
        block: Block,
        outputs: Outputs,
        main_pieces: np.ndarray,
        columns: Columns,
    ) -> None:
        """Replaces their morphology in `columns`, and notes each one's main word in `main_pieces`."""
        pieces, entries = np.array([word for words in compounds.values() for word in words]).T
        rows = iter(
            pa.table(self._morphology.columns(block.word_cache, entries, outputs.at(pieces))).to_pylist()
        )
        values = {
            name: pa.array(columns[name]).to_pylist() for name in ("lemma", "tag", "feats") if name in columns
        }
        for segment, words in compounds.items():
            labelled = [next(rows) for _ in words]
            # A form such as `biało` is not inflected, and leaves the lead to the next word.
            main = next((index for index, row in enumerate(labelled) if row["tag"] != "adja"), 0)
            lemmas = [row["token" if index < main else "lemma"] for index, row in enumerate(labelled)]
            whole = labelled[main] | {"lemma": lemmas[-1] and HYPHEN.join(lemmas)}
            for name, column in values.items():
                column[segment] = whole[name]
            main_pieces[segment] = words[main].piece
        columns |= {name: pa.array(column, pa.string()) for name, column in values.items()}


def _compounds(block: Block, firsts: np.ndarray, entries: np.ndarray) -> dict[int, list[Word]]:
    """The words of each given token that has several pieces, and that the dictionary lacks as a whole."""
    pieces, word_cache = block.pieces, block.word_cache
    ends = np.append(firsts[1:], len(pieces))
    return {
        segment: words
        for segment in np.flatnonzero(pieces.given_segment[ends - 1] == CONTINUES).tolist()
        if not word_cache.entries[entries[segment]].analyses
        if (words := words_of(range(firsts[segment], ends[segment]), pieces, word_cache))
    }
