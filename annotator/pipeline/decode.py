"""The decode stage: from the network's outputs to rows of the token table."""

from dataclasses import fields, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from annotator.columns import TOKENS, Columns
from annotator.model.values import Outputs
from annotator.model.vocabulary import Vocabulary
from annotator.pipeline.entities import EntityLabeller
from annotator.pipeline.prepare import Block
from annotator.pipeline.trees import TreeDecoder
from annotator.pipeline.words import WordDecoder
from annotator.text.characters import Gap, as_written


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
        self._words = WordDecoder(vocabulary, correct=correct)
        self._trees = TreeDecoder(vocabulary)
        self._entities = EntityLabeller(labels["ne"]) if "ne" in labels else None

    def decode(self, block: Block, outputs: Outputs, numbering: Numbering) -> pa.RecordBatch:
        outputs = _widened(outputs)
        firsts = np.flatnonzero(outputs.begins)
        offsets = np.searchsorted(firsts, block.offsets)
        entries = _segment_entries(block, firsts)
        columns = _places(block, firsts, offsets, numbering)
        columns |= self._words.columns(block, outputs, firsts, entries)
        columns["normal"] = columns["token"]
        columns["corrected"] = np.zeros(len(firsts), bool)
        columns |= self._trees.columns(block, outputs, firsts, offsets, columns)
        columns["token"] = _tokens(block, firsts, pa.array(columns["normal"], pa.string()))
        if self._entities and outputs.ne_scores is not None and outputs.ne_ids is not None:
            scores, ids = outputs.ne_scores.take(firsts, 0), outputs.ne_ids.take(firsts, 0)
            columns["ne"] = self._entities.column(scores, ids, offsets, block.pieces.part[firsts], columns)
        return pa.record_batch(
            [
                pa.array(columns[field.name], field.type)
                if field.name in columns
                else pa.nulls(len(firsts), field.type)
                for field in TOKENS
            ],
            schema=TOKENS,
        )


def _widened(outputs: Outputs) -> Outputs:
    """Engines send the narrowest types that serve, and sums in those would overflow."""
    wide = {
        name: array.astype(np.float32 if array.dtype.kind == "f" else np.int32, copy=False)
        for name in (item.name for item in fields(outputs))
        # Features are most of the labels, and are only compared.
        if name not in ("begins", "feats") and (array := getattr(outputs, name)) is not None
    }
    return replace(outputs, **wide)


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


def _segment_entries(block: Block, firsts: np.ndarray) -> np.ndarray:
    """Each segment's entry. About one segment in three hundred has several pieces."""
    pieces, word_cache = block.pieces, block.word_cache
    entries = pieces.entry[firsts]
    ends = np.append(firsts[1:], len(pieces))
    for segment in np.flatnonzero(ends - firsts > 1).tolist():
        span = slice(firsts[segment], ends[segment])
        entries[segment] = word_cache.segment_entry(word_cache.segment_form(pieces, span))
    return entries


def _tokens(block: Block, firsts: np.ndarray, normal: pa.Array) -> pa.Array:
    """What was written. That is the normal spelling, unless it was respelt or has several pieces."""
    pieces = block.pieces
    lasts = np.append(firsts[1:], len(pieces)) - 1
    may_differ = pieces.is_respelt[firsts] | (lasts > firsts)
    firsts, lasts = firsts[may_differ], lasts[may_differ]
    n_gaps = np.cumsum(pieces.gap != Gap.NONE)
    places = (pieces.part[firsts], pieces.start[firsts], pieces.end[lasts], n_gaps[lasts] > n_gaps[firsts])
    written = [
        as_written(block.parts[part].document.text[start:end], has_spaces=has_spaces)
        for part, start, end, has_spaces in zip(*(array.tolist() for array in places), strict=True)
    ]
    return pc.replace_with_mask(normal, may_differ, pa.array(written, pa.string()))
