"""Turning an edited export into corrections. Nothing is stored until the whole file is found sound."""

import unicodedata
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np

from annotator.corpus.correcting.labels import Edit
from annotator.corpus.correcting.matching import Matcher, documents_named
from annotator.corpus.correcting.placing import Placed, correction_in, find, overlaps
from annotator.corpus.correcting.store import Anchor, Correction, Corrections
from annotator.corpus.digests import id_key, is_among, text_digest
from annotator.corpus.plan import is_admitted, joined
from annotator.corpus.reader import Corpus
from annotator.corpus.shard_input import record_of
from annotator.corpus.tables import by_document, filled_columns
from annotator.errors import UserError
from annotator.layers import Layer
from annotator.sentences.sentence import Sentence
from annotator.sentences.table import to_sentences
from annotator.text.characters import GAP
from annotator.text.document import Document, Span
from annotator.treebanks.files import File
from annotator.treebanks.formats import conllu
from annotator.treebanks.reading import scheme_of

Annotate = Callable[[Document, list[Span]], Sentence]
"""Gives the labels of the corpus's models for one sentence of a document, with these segments."""

_LONGEST_TIDIED = 5_000  # Normalising takes quadratic time in a run of accents.


@dataclass
class Taken:
    """What a file changes."""

    added: list[tuple[Anchor, Correction]] = field(default_factory=list)
    dropped: set[int] = field(default_factory=set)
    """The numbers of the earlier corrections that they replace."""
    shards: set[int] = field(default_factory=set)
    n_unchanged: int = 0
    n_new_spines: int = 0
    n_new_trees: int = 0


class Taker:
    def __init__(
        self, corpus: Corpus, corrections: Corrections, annotate: Annotate, *, take_all: bool
    ) -> None:
        self._corpus, self._corrections, self._annotate, self._take_all = (
            corpus,
            corrections,
            annotate,
            take_all,
        )
        self._taken = Taken()

    def take(self, path: Path) -> Taken:
        sentences, main = _read(path)
        shards = {shard.number: shard for shard in self._corpus.shards}
        for number, documents in sorted(self._by_shard(sentences).items()):
            if number not in shards or self._corpus.removals.is_restored(shards[number].record):
                raise UserError(
                    f"shard {number} of {self._corpus.storage} is unfinished: repeat its job first"
                )
            tokens, rows = shards[number].read("tokens"), shards[number].read("documents")
            extents, filled = by_document(tokens), filled_columns(tokens)
            indexes = {doc_id: index for index, doc_id in enumerate(rows["doc_id"].to_pylist())}
            for doc_id, own in documents.items():
                if doc_id not in extents:
                    raise _unknown(own[0])
                document = record_of(rows.slice(indexes[doc_id], 1).to_pylist()[0]).document
                stored = list(to_sentences(tokens[slice(*extents[doc_id])]))
                if self._take_document(document, stored, own, filled, main):
                    self._taken.shards.add(number)
        return self._taken

    def _by_shard(self, sentences: list[Sentence]) -> dict[int, dict[str, list[Sentence]]]:
        keys = {name: id_key(name) for sentence in sentences for name in documents_named(sentence)}
        wanted = np.array(sorted(keys.values()), np.uint64)
        parts = self._corpus.plan.rows(self._corpus.storage)
        rows = joined(part[is_among(part["id"], wanted) & is_admitted(part)] for part in parts)
        shards = dict(rows[["id", "shard"]].tolist())
        found: dict[int, dict[str, list[Sentence]]] = defaultdict(lambda: defaultdict(list))
        last = None
        for sentence in sentences:
            name = next((name for name in documents_named(sentence) if keys[name] in shards), None)
            # The second part of a split sentence may have no id.
            last = last if last and not sentence.id and not sentence.starts_document else name
            if last is None:
                raise _unknown(sentence)
            found[shards[keys[last]]][last].append(sentence)
        return found

    def _take_document(
        self,
        document: Document,
        stored: list[Sentence],
        own: list[Sentence],
        filled: Collection[str],
        main: Layer,
    ) -> bool:
        taken, text = self._taken, document.text
        Matcher(text, stored).match(own)
        located = {number: find(each, text) for number, each in self._corrections.numbered(document).items()}
        earlier = {number: placed for number, placed in located.items() if placed}
        earlier_columns = {tuple(placed.spans): placed.correction.columns for placed in earlier.values()}
        starts, added = [sentence.span[0] for sentence in stored], []
        spacing = {token.end: token.space_after for sentence in stored for token in sentence.tokens}
        for sentence in sorted(own, key=lambda each: each.span):
            spans = [token.span for token in sentence.tokens]
            first, last = bisect_right(starts, sentence.span[0]) - 1, bisect_left(starts, sentence.span[1])
            edit = Edit(sentence, stored[first:last], filled)
            try:
                columns = edit.settle(main, partial(self._annotate, document, spans))
            except ValueError as error:
                raise UserError(f"{sentence.place}: {error}") from error
            if not (edit.is_change() or self._take_all):
                taken.n_unchanged += 1
                continue
            for token in sentence.tokens:
                token.space_after = spacing.get(token.end, bool(GAP.match(text, token.end)))
            columns = list(dict.fromkeys([*columns, *earlier_columns.get(tuple(spans), [])]))
            added.append(Placed(correction_in(text, sentence.tokens, columns), spans))
            taken.n_new_spines += int(edit.has_new_spines)
            taken.n_new_trees += int(edit.has_new_tree)
        anchor = id_key(document.id), text_digest(text)
        taken.added += [(anchor, placed.correction) for placed in added]
        taken.dropped.update(number for number, placed in earlier.items() if overlaps(placed.span, added))
        return bool(added)


def _read(path: Path) -> tuple[list[Sentence], Layer]:
    """The sentences, and the layer that the file has in HEAD and DEPREL."""
    lines = map(_tidied, File(path, str(path)).lines())
    sentences = list(conllu.parse(lines, str(path), check_misc_heads=False))
    if not sentences:
        raise UserError(f"{path} holds no sentence")
    is_marked = any(sentence.comments.get(conllu.SCHEME) == "pdb" for sentence in sentences)
    if not is_marked and scheme_of(sentences, path) == "ud":
        return sentences, "ud"
    for sentence in sentences:
        for token in sentence.tokens:
            token.head, token.ud_head = token.ud_head, token.head
            token.relation, token.ud_relation = token.ud_relation, token.relation
    return sentences, "dependencies"


def _tidied(line: str) -> str:
    """Without the padding and the separate accents that an editor may leave."""
    if len(line) > _LONGEST_TIDIED:
        return line
    return "\t".join(cell.strip(" \xa0") for cell in unicodedata.normalize("NFC", line).split("\t"))


def _unknown(sentence: Sentence) -> UserError:
    if names := documents_named(sentence):
        return UserError(f"{sentence.place}: the corpus has no document {names[0]!r} with any text")
    return UserError(f"{sentence.place}: nothing says where it is from; keep the export's `# sent_id` lines")
