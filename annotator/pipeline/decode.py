"""The decode stage: from the network's outputs to rows of the token table."""

import unicodedata

import numpy as np
import pyarrow as pa

from annotator.columns import TOKENS
from annotator.model.batching import is_matrix
from annotator.model.features import Arrays
from annotator.model.vocabulary import ROOT_RELATION, Vocabulary
from annotator.pipeline.compounds import HYPHEN, Word, words_of
from annotator.pipeline.morphology import Morphology
from annotator.pipeline.prepare import Block
from annotator.text.characters import Gap
from annotator.text.lexicon import CONTINUES
from annotator.trees.dependencies import best_trees
from annotator.trees.entities import EntityDecoder
from annotator.trees.spines import SpineAssembler

Columns = dict[str, pa.Array | np.ndarray]


class Numbering:
    """Counts paragraphs and sentences within each document, across the blocks of one stream."""

    def __init__(self) -> None:
        self._last = {"paragraph": 0, "sentence": 0}

    def count(self, name: str, starts: np.ndarray, opens_document: np.ndarray) -> np.ndarray:
        running = self._last[name] + np.cumsum(starts)
        numbers = running - np.maximum.accumulate(np.where(opens_document, running - 1, 0))
        self._last[name] = int(numbers[-1])
        return numbers


class Decoder:
    def __init__(self, vocabulary: Vocabulary, *, correct: bool) -> None:
        labels = vocabulary.labels
        self._morphology = Morphology(vocabulary, use_correction=correct)
        # The root's relation is no classifier's label: it comes last, and goes to each tree's root.
        self._labels = {name: pa.array([*values, ROOT_RELATION]) for name, values in labels.items()}
        self._spines = SpineAssembler(labels["spine"], labels["attach_to"]) if "spine" in labels else None
        self._entities = EntityDecoder(labels["ne"]) if "ne" in labels else None

    def decode(self, block: Block, outputs: Arrays, numbering: Numbering) -> pa.RecordBatch:
        begins = outputs["begins"]
        firsts = np.flatnonzero(begins)
        offsets = np.searchsorted(firsts, block.offsets)
        choices = {name: array[firsts] for name, array in outputs.items() if not is_matrix(name)}

        columns = _places(block, firsts, offsets, numbering)
        entries = _segment_entries(block, firsts)
        columns |= self._morphology.columns(block.lexicon, entries, choices)
        if compounds := _compounds(block, firsts, entries):
            self._label_compounds(compounds, block, outputs, choices, columns)
        if "tag" in choices:
            columns["tag_confidence"] = _confidence(choices["tag_confidence"])
        if "upos" in choices:
            columns["upos"] = self._labels["upos"].take(choices["upos"])
        if "ud_arcs" in outputs:
            heads, _ = best_trees(outputs["ud_arcs"], block.offsets, begins)
            columns |= {"ud_head": heads, "ud_relation": self._relations("ud_relation", choices, heads)}
        if "arcs" in outputs:
            columns |= self._hybrid_trees(
                *best_trees(outputs["arcs"], block.offsets, begins), offsets, choices
            )
        if self._entities:
            labels = self._entities.decode(choices["ne_scores"], choices["ne_ids"], offsets)
            columns["ne"] = self._labels["ne"].take(labels)
        return pa.record_batch(
            [
                pa.array(columns[field.name], field.type)
                if field.name in columns
                else pa.nulls(len(firsts), field.type)
                for field in TOKENS
            ],
            schema=TOKENS,
        )

    def _label_compounds(
        self,
        compounds: dict[int, list[Word]],
        block: Block,
        outputs: Arrays,
        choices: Arrays,
        columns: Columns,
    ) -> None:
        """Replaces their morphology in `columns`, and in `choices` for the columns yet to be made."""
        pieces, entries = np.array([word for words in compounds.values() for word in words]).T
        own = {name: outputs[name][pieces] for name in choices}
        rows = iter(pa.table(self._morphology.columns(block.lexicon, entries, own)).to_pylist())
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
            for output in choices.keys() & {"upos", "tag_confidence"}:
                choices[output][segment] = outputs[output][words[main].piece]
        columns |= {name: pa.array(column, pa.string()) for name, column in values.items()}

    def _hybrid_trees(
        self, heads: np.ndarray, confidence: np.ndarray, offsets: np.ndarray, choices: Arrays
    ) -> Columns:
        columns: Columns = {"head": heads, "relation": self._relations("relation", choices, heads)}
        if self._spines:
            heights = choices["attach_height"] + 1
            spines = self._spines.assemble(offsets, heads, choices["spine"], choices["attach_to"], heights)
            columns |= {
                "head": spines.heads,
                "spine": spines.spine,
                "attach_to": spines.attach_to,
                "attach_height": spines.attach_height,
            }
            # A head that a repair chose is not the one that the network believed in.
            confidence = np.where(spines.moved, np.minimum(confidence, 1 - confidence), confidence)
        return columns | {"head_confidence": _confidence(confidence)}

    def _relations(self, name: str, choices: Arrays, heads: np.ndarray) -> pa.Array:
        labels = self._labels[name]
        return labels.take(np.where(heads == 0, len(labels) - 1, choices[name]))


def _confidence(probabilities: np.ndarray) -> np.ndarray:
    """Two decimals are all that a probability means here, and they compress to a byte."""
    return np.nan_to_num(probabilities).clip(0, 1).round(2).astype(np.float32)


def _places(block: Block, firsts: np.ndarray, offsets: np.ndarray, numbering: Numbering) -> Columns:
    pieces = block.pieces
    lasts = np.append(firsts[1:], len(pieces)) - 1
    lengths = np.diff(offsets)
    openers = block.offsets[:-1]
    is_first_part = np.array([part.start == 0 for part in block.parts])
    opens_document = pieces.starts_part[openers] & is_first_part[pieces.part[openers]]
    paragraphs = numbering.count("paragraph", pieces.gap[openers] == Gap.PARAGRAPH, opens_document)
    sentences = numbering.count("sentence", np.ones(len(lengths), bool), opens_document)
    return {
        "doc_id": pa.array([part.document.id for part in block.parts], pa.string()).take(pieces.part[firsts]),
        "paragraph": np.repeat(paragraphs, lengths),
        "sentence": np.repeat(sentences, lengths),
        "position": np.arange(1, len(firsts) + 1) - np.repeat(offsets[:-1], lengths),
        "start": pieces.start[firsts],
        "end": pieces.end[lasts],
        "space_after": pieces.space_after[lasts],
    }


def _compounds(block: Block, firsts: np.ndarray, entries: np.ndarray) -> dict[int, list[Word]]:
    """The words of each given token that has several pieces, and that the dictionary lacks as a whole."""
    pieces, lexicon = block.pieces, block.lexicon
    ends = np.append(firsts[1:], len(pieces))
    return {
        segment: words
        for segment in np.flatnonzero(pieces.given_segment[ends - 1] == CONTINUES).tolist()
        if not lexicon.entries[entries[segment]].analyses
        if (words := words_of(range(firsts[segment], ends[segment]), pieces, lexicon))
    }


def _segment_entries(block: Block, firsts: np.ndarray) -> np.ndarray:
    """Each segment's entry. About one segment in three hundred has several pieces."""
    pieces, lexicon = block.pieces, block.lexicon
    entries = pieces.entry[firsts]
    ends = np.append(firsts[1:], len(pieces))
    for segment in np.flatnonzero(ends - firsts > 1).tolist():
        span = slice(firsts[segment], ends[segment])
        members = zip(pieces.entry[span].tolist(), pieces.space_after[span].tolist(), strict=True)
        form = "".join(lexicon.entries[entry].form + " " * space for entry, space in members).rstrip(" ")
        entries[segment] = lexicon.segment_entry(unicodedata.normalize("NFC", form))
    return entries
