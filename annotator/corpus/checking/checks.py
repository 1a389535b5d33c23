"""What must hold for the rows of one shard. Each check yields a sentence for each kind of fault."""

import unicodedata
from collections.abc import Iterator
from itertools import accumulate

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from annotator.names.table import entity_rows
from annotator.text.characters import VISIBLE
from annotator.trees.hybrid import SEPARATOR

COLUMNS = [
    *("doc_id", "paragraph", "sentence", "position", "start", "end", "token"),
    *("head", "ud_head", "spine", "attach_to", "attach_height", "space_after", "ne", "corrected"),
]


def row_faults(documents: pa.Table, tokens: pa.Table) -> Iterator[str]:
    rows = _Rows(documents, tokens)
    if any(tokens[name].null_count for name in COLUMNS[:7]) or (rows.document < 0).any():
        yield "some tokens lack a position or belong to no document of the shard"
        return
    if faults := list(rows.numbering_faults()):
        yield from faults  # The other checks rely on the numbering.
        return
    yield from rows.offset_faults(documents["text"].to_pylist())
    yield from rows.mark_faults()
    faults = list(rows.tree_faults("head"))
    yield from faults or rows.spine_faults()
    yield from rows.tree_faults("ud_head")


def entity_faults(tokens: pa.Table, entities: pa.Table) -> Iterator[str]:
    """Base forms are left aside, as a later release may find better ones."""
    columns = ["doc_id", "sentence", "first_position", "last_position", "start", "end", "type"]
    try:
        expected = pa.table(entity_rows(tokens, polish=False))
    except ValueError as error:
        yield f"`ne` is malformed: {error}"
        return
    if not expected.select(columns).equals(entities.select(columns)):
        yield "its entities are not those of the column `ne`"


def document_faults(documents: pa.Table) -> Iterator[str]:
    for row in documents.filter(pc.is_valid(documents["speakers"])).to_pylist():
        bounds = [0, *(turn[edge] for turn in row["speakers"] for edge in ("start", "end")), len(row["text"])]
        if bounds != sorted(bounds):
            yield f"the speakers of {row['doc_id']!r} overlap or lie outside its text"
            return


class _Rows:
    def __init__(self, documents: pa.Table, tokens: pa.Table) -> None:
        self.tokens = tokens
        self.ids = documents["doc_id"]
        self.document = _numbers(pc.index_in(tokens["doc_id"], value_set=self.ids.combine_chunks()))
        self.position, self.sentence = _numbers(tokens["position"]), _numbers(tokens["sentence"])
        self.opens_document = self.document != _previous(self.document, -1)
        self.opens_sentence = self.position == 1
        self.before_sentence = np.arange(len(tokens)) - self.position  # Plus a position gives its row.

    def numbering_faults(self) -> Iterator[str]:
        paragraph = _numbers(self.tokens["paragraph"])
        wrong = np.where(
            self.opens_document,
            (self.document < _previous(self.document, -1)) | (self.sentence != 1) | ~self.opens_sentence,
            (self.sentence != _previous(self.sentence, 0) + self.opens_sentence)
            | (~self.opens_sentence & (self.position != _previous(self.position, 0) + 1))
            | (paragraph < _previous(paragraph, 0)),
        )
        yield from self._report(wrong, "tokens are missing, repeated or out of order")

    def offset_faults(self, texts: list[str]) -> Iterator[str]:
        start, end = _numbers(self.tokens["start"]), _numbers(self.tokens["end"])
        after = np.where(self.opens_document, 0, _previous(end, 0))
        lengths = np.array([len(text) for text in texts], dtype=np.int64)
        wrong = (start < after) | (end < start) | (end > lengths[self.document])
        columns = (self.document.tolist(), start.tolist(), end.tolist(), self.tokens["token"].to_pylist())
        for row, (document, first, last, token) in enumerate(zip(*columns, strict=True)):
            spelled = texts[document][first:last]
            if not spells(spelled, token):
                wrong[row] = True
        yield from self._report(wrong, "offsets do not point at their token")

    def mark_faults(self) -> Iterator[str]:
        corrected = self.tokens["corrected"].to_numpy()
        wrong = corrected != corrected[self.before_sentence + 1]
        yield from self._report(wrong, "only a part of a sentence is marked as corrected")

    def tree_faults(self, column: str) -> Iterator[str]:
        if self.tokens[column].null_count == len(self.tokens):
            return  # The model lacks this layer.
        head = _numbers(self.tokens[column])
        sentence = np.cumsum(self.opens_sentence) - 1
        length = np.bincount(sentence)
        wrong = (head < 0) | (head > length[sentence]) | (np.bincount(sentence, head == 0) != 1)[sentence]
        # Doubling the steps towards the root leaves only the tokens on or under a cycle short of it.
        ancestor = self.before_sentence + np.where(wrong | (head == 0), self.position, head)
        for _ in range(int(length.max()).bit_length()):
            ancestor = ancestor[ancestor]
        yield from self._report(wrong | (head[ancestor] != 0), f"`{column}` does not form a tree")

    def spine_faults(self) -> Iterator[str]:
        if len(self.tokens) in (self.tokens["spine"].null_count, self.tokens["head"].null_count):
            return
        head, height = _numbers(self.tokens["head"]), _numbers(self.tokens["attach_height"])
        spines = pc.dictionary_encode(self.tokens["spine"].fill_null("").combine_chunks())
        targets = pc.dictionary_encode(self.tokens["attach_to"].fill_null("").combine_chunks())
        names = targets.dictionary.to_pylist()
        nodes: list[list[str]] = [
            spine.split(SEPARATOR) if spine else [] for spine in spines.dictionary.to_pylist()
        ]
        available = np.array([[spine.count(name) for name in names] for spine in nodes])
        head_spine = spines.indices.to_numpy()[self.before_sentence + np.maximum(head, 1)]
        wrong = (head != 0) & ((height < 1) | (height > available[head_spine, targets.indices.to_numpy()]))
        yield from self._report(wrong, "spines attach to a node that their head lacks")

    def _report(self, wrong: np.ndarray, fault: str) -> Iterator[str]:
        if wrong.any():
            row = int(wrong.argmax())
            place = f"sentence {self.sentence[row]} of {self.ids[int(self.document[row])].as_py()!r}"
            yield f"{fault} (first in {place}; {int(wrong.sum()):,} of the shard's tokens)"


def spells(text: str, token: str) -> bool:
    """Whether a token is this text, but for normalisation, white space and invisible characters."""
    return text == token or _decomposed(text) == _decomposed(token)


def _decomposed(text: str) -> list[tuple[int, int, str]]:
    """Like NFD, which would take quadratic time in a long run of accents."""
    characters = "".join(unicodedata.normalize("NFD", character) for character in VISIBLE.findall(text))
    classes = list(map(unicodedata.combining, characters))
    letters = accumulate(int(not class_) for class_ in classes)
    return sorted(zip(letters, classes, characters, strict=True), key=lambda entry: entry[:2])


def _numbers(column: pa.ChunkedArray) -> np.ndarray:
    return np.asarray(column.fill_null(-1).to_numpy(), dtype=np.int64)


def _previous(values: np.ndarray, first: int) -> np.ndarray:
    return np.concatenate([[first], values[:-1]])[: len(values)]
