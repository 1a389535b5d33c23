"""CoNLL-U that passes UD's validator, with the other layers in MISC for our own reader to read back."""

import json
import re
import unicodedata
from urllib.parse import quote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from annotator.errors import UserError
from annotator.exports.formats.base import ExportFormat
from annotator.exports.rendering.batches import TokenBatch
from annotator.exports.rendering.spans import entities
from annotator.exports.survey import DocumentRow
from annotator.plumbing.strings import (
    Lines,
    Rows,
    Text,
    Written,
    join,
    join_groups,
    join_present,
    map_labels,
    occurrences,
    only,
)
from annotator.treebanks.formats.conllu import BASE_FORMS, DOCUMENT_ID, ENTITY_LAYER, PDB_MARK, THIS_SENTENCE
from annotator.treebanks.formats.conllu.lines import cells, misc_cells, nearest_cell, readable, word_lines
from annotator.trees.entities import OUTSIDE
from annotator.trees.hybrid import SEPARATOR


class Conllu(ExportFormat):
    options = ("scheme",)

    def check(self) -> list[str]:
        layers = self.setup.layers
        if self.setup.scheme == "pdb" and "head" not in layers:
            raise UserError("the corpus has no dependencies in the PDB scheme: leave out --scheme")
        if self.setup.scheme == "ud" and not {"upos", "ud_head", "ud_relation"} <= layers:
            hint = (
                "; --scheme pdb fills HEAD and DEPREL" if "head" in layers and "ud_head" not in layers else ""
            )
            return [f"the model lacks UD's tags or trees, so UD's validator will not accept the file{hint}"]
        return []

    def render(self, batch: TokenBatch) -> Text:
        forms = cells(batch["token"])
        self.tally.notes["forms that CoNLL-U cannot hold were respelt, and stand exactly in MISC"] += (
            pc.not_equal(forms, batch["token"]).true_count
        )
        glued = ~batch["space_after"].to_numpy(zero_copy_only=False)
        spacing = only(glued, "SpaceAfter=No|")
        # UD forbids SpaceAfter=No at the end of a paragraph, which is how most texts end.
        spacing = pc.if_else(glued & np.isin(batch.rows, batch.paragraphs.last), "SpaceAtEnd=No|", spacing)
        continues = _continues_word(batch, forms, glued)
        in_range = continues | np.append(continues[1:], False)
        first, sentences = np.flatnonzero(in_range & ~continues), batch.sentences.first
        last = np.flatnonzero(continues & ~np.append(continues[1:], False))

        lines = Lines()
        lines.add(batch.documents.first, list(map(self._document, batch.documents_at(batch.documents.first))))
        lines.add(batch.paragraphs.first, "# newpar\n")
        ids = map_labels(batch["doc_id"].take(sentences), _sentence_prefix)
        texts = pc.utf8_rtrim(join_groups(join_present(forms, only(~glued, " ")), sentences), " ")
        lines.add(sentences, join("# sent_id = ", ids, "-", batch["sentence"].take(sentences), "\n"))
        if not self.setup.has_all_sentences:
            lines.add(sentences, self._marks(THIS_SENTENCE))
        lines.add(sentences, join("# text = ", texts, "\n"))
        if "speaker" in self.setup.layers:
            speakers = batch.speakers_at(sentences)
            lines.add(sentences, join("# speaker = ", cells(speakers), "\n").fill_null(""))
        words = join_groups(forms.filter(in_range), np.flatnonzero(~continues[in_range]))
        ranges = join(batch["position"].take(first), "-", batch["position"].take(last))
        lines.add(first, join(ranges, "\t", words, "\t_" * 7 + "\t", misc_cells(spacing.take(last)), "\n"))
        labels = only(pc.not_equal(batch["ne"], OUTSIDE), batch["ne"])
        spacing = only(~in_range, spacing)
        lines.add(
            batch.rows,
            word_lines(
                batch.tokens,
                forms,
                self.setup.scheme,
                entities=labels,
                spacing=spacing,
                other=_base_forms(batch),
            ),
        )
        lines.add(batch.sentences.last, "\n")
        return lines.encode()

    def _document(self, document: DocumentRow) -> str:
        plain = document.id if nearest_cell(document.id) == document.id else _sentence_prefix(document.id)
        comments = {"newdoc id": plain}
        if plain != document.id:
            comments[DOCUMENT_ID] = _json(document.id)
        if metadata := {key: value for key, value in document.metadata.items() if key in self.setup.fields}:
            comments["metadata"] = _json(metadata)
        lines = "".join(f"# {key} = {value}\n" for key, value in comments.items())
        return lines + self._marks("NE") if self.setup.has_all_sentences else lines

    def _marks(self, extent: str) -> str:
        """Which layers the lines hold. Loose sentences each say it, as their file may be cut anywhere."""
        entities = f"# {ENTITY_LAYER} = {extent}\n" if "ne" in self.setup.layers else ""
        return entities + PDB_MARK if self.setup.scheme == "pdb" else entities

    def count(self, written: Written) -> dict[str, int]:
        words = written.lines.filter(pc.match_substring_regex(written.lines, r"^\d+\t"))
        misc = pc.list_element(pc.split_pattern(words, "\t", max_splits=1, reverse=True), 1)
        return {
            "documents": written.starting("# newdoc "),
            "paragraphs": written.starting("# newpar\n"),
            "sentences": written.starting("# sent_id "),
            "segments": len(words),
            "constituents": occurrences(misc, "Spine=", SEPARATOR),
            "entities": occurrences(misc, "NE=B-", ",B-"),
        }


def _base_forms(batch: TokenBatch) -> pa.Array:
    """An item of MISC at each segment where entities begin, with their base forms, outermost first."""
    spans = entities(batch)
    if not len(spans):
        return pa.nulls(len(batch), pa.string())
    rows, starts = np.unique(spans.first, return_index=True)
    bases = pc.utf8_rtrim(join_groups(join(readable(spans.attributes["base"]), ";"), starts), ";")
    places = np.full(len(batch), -1)
    places[rows] = np.arange(len(rows))
    return join(f"{BASE_FORMS}=", bases, "|").take(pa.array(places, mask=places < 0))


def _continues_word(batch: TokenBatch, forms: pa.Array, glued: np.ndarray) -> np.ndarray:
    """Whether a segment is a clitic written together with the word before it: `zrobił|by|m`."""
    is_conditional = pc.and_(
        pc.equal(pc.ascii_lower(forms), "by"), pc.is_in(batch["tag"], pa.array(["part", "qub"]))
    )
    is_clitic = pc.or_(pc.starts_with(batch["tag"], "aglt").fill_null(False), is_conditional)
    rows: Rows = np.flatnonzero(is_clitic.to_numpy(zero_copy_only=False))
    rows = rows[(batch.sentence_first[rows] < rows) & glued[rows - 1]]
    are_words = pc.and_(pc.utf8_is_alpha(forms.take(rows - 1)), pc.utf8_is_alpha(forms.take(rows)))
    return np.isin(batch.rows, rows[are_words.to_numpy(zero_copy_only=False)])


def _sentence_prefix(doc_id: str) -> str:
    """A sentence's id may hold neither white space nor a slash."""
    if not unicodedata.is_normalized("NFC", doc_id):
        return quote(doc_id, safe="")
    return re.sub(r"[\s/%\x00-\x1f\x7f\ufffd]", lambda match: quote(match[0], safe=""), doc_id)


def _json(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False)
    is_plain = unicodedata.is_normalized("NFC", text) and not re.search(
        "[\x85\u2028\u2029\ufffd\ud800-\udfff]", text
    )
    return text if is_plain else json.dumps(value)
