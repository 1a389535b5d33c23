"""Hybrid trees in the formats of constituency treebanks. `annotator.treebanks` does the writing."""

from collections.abc import Callable

import pyarrow.compute as pc

from annotator.errors import UserError
from annotator.exports.formats.base import ExportFormat
from annotator.exports.rendering.batches import TokenBatch
from annotator.plumbing.strings import Written, occurrences
from annotator.sentences.sentence import Sentence
from annotator.sentences.table import to_sentences
from annotator.treebanks.formats import brackets, markup, negra, tiger
from annotator.trees.hybrid import Node

_COLUMNS = ("lemma", "tag", "head", "relation", "spine", "attach_to", "attach_height")


class _Trees(ExportFormat):
    write_tree: Callable[[Sentence, Node, int], str]

    def check(self) -> list[str]:
        if not {"head", "spine"} <= self.setup.layers:
            raise UserError("this format holds constituents, and the corpus has none: try --format conllu")
        return []

    def render(self, batch: TokenBatch) -> bytes:
        parts = []
        first = self.before["sentences"] + self.tally.counts["sentences"] + 1
        for number, sentence in enumerate(to_sentences(batch.tokens, _COLUMNS), first):
            sentence.id = f"{sentence.document}-{sentence.number}"
            try:
                root = sentence.tree()
            except ValueError as error:
                raise UserError(f"sentence {sentence.id}: {error}") from error
            self.inspect(sentence, root)
            parts.append(self.write_tree(sentence, root, number))
        return "".join(parts).encode()

    def inspect(self, sentence: Sentence, root: Node) -> None:
        """Take note of what the format will have to change."""


class Tiger(_Trees):
    header, footer = tiger.HEADER.encode(), tiger.FOOTER.encode()
    write_tree = staticmethod(tiger.write)

    def inspect(self, sentence: Sentence, root: Node) -> None:
        text = "".join(token.form + (token.lemma or "") for token in sentence.tokens)
        self.tally.notes[markup.REPLACED] += markup.count_unwritable(sentence.id + text)

    def count(self, written: Written) -> dict[str, int]:
        return {
            "sentences": written.starting("<s "),
            "segments": written.starting("<t "),
            "constituents": written.starting("<nt "),
        }


class Negra(_Trees):
    header = negra.HEADER.encode()
    write_tree = staticmethod(negra.write)

    def inspect(self, sentence: Sentence, root: Node) -> None:
        if sum(not node.is_leaf for node in root.walk()) > negra.MOST_PHRASES:
            self.tally.notes["sentences with over 500 phrases had their unary chains joined, as in NP+N"] += 1

    def count(self, written: Written) -> dict[str, int]:
        nodes = written.lines.filter(pc.match_substring(written.lines, "\t"))
        phrases = pc.match_substring_regex(nodes, r"^#\d").true_count
        labels = pc.list_element(pc.split_pattern(nodes, "\t", max_splits=3), 2)
        return {
            "sentences": written.starting("#BOS "),
            "segments": len(nodes) - phrases,
            "constituents": phrases + occurrences(labels, negra.JOINED),
        }


class Discbracket(_Trees):
    write_tree = staticmethod(brackets.write_discbracket)

    def count(self, written: Written) -> dict[str, int]:
        leaves = pc.sum(pc.count_substring_regex(written.lines, r" \d+=")).as_py()
        return {
            "sentences": len(written.lines),
            "segments": leaves,
            "constituents": occurrences(written.lines, "(") - leaves,
        }
