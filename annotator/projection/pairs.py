"""A batch's sentence pairs, parsed and checked."""

import re
from dataclasses import dataclass

import numpy as np

from annotator.errors import UserError
from annotator.projection.batches import FileLines, PairBatch
from annotator.sentences.sentence import Sentence
from annotator.treebanks.formats import conllu

MAX_TOKENS = 200
"""A graph's arcs grow with the square of the length, and alignments of longer sentences are poor."""

_LINK = re.compile(r"([0-9]{1,9})-([0-9]{1,9})")


@dataclass
class Pair:
    source: Sentence
    target: Sentence
    links: np.ndarray
    """[source position, target position]: how many alignment sets hold the link. Position 0 is the root."""


def parse_pairs(batch: PairBatch) -> list[Pair]:
    """Leaves out the pairs with a sentence over `MAX_TOKENS`."""
    sources, targets = (
        list(conllu.parse(lines.text.split("\n"), lines.name, first_line=lines.first))
        for lines in (batch.source, batch.target)
    )
    sets = [lines.text.split("\n") for lines in batch.alignments]
    pairs = []
    for index, (source, target) in enumerate(zip(sources, targets, strict=True)):
        if any(token.ud_head is None for token in source.tokens):
            raise UserError(f"{source.place}: a source token has no head; are --source and --target swapped?")
        if any(token.tag is None and token.upos is None for token in target.tokens):
            raise UserError(f"{target.place}: a target token has neither UPOS nor XPOS")
        shape = len(source.tokens), len(target.tokens)
        found = [
            _links(own[index], lines, index, shape) for own, lines in zip(sets, batch.alignments, strict=True)
        ]
        if max(shape) <= MAX_TOKENS:
            links = np.zeros((shape[0] + 1, shape[1] + 1), np.int16)
            links[0, 0] = len(sets)
            for own in found:
                for link in own:
                    links[link] += 1
            pairs.append(Pair(source, target, links))
    return pairs


def _links(line: str, lines: FileLines, index: int, shape: tuple[int, int]) -> set[tuple[int, int]]:
    links = set()
    for item in line.replace(",", " ").split():
        if not (match := _LINK.fullmatch(item)):
            raise UserError(
                f"{lines.name}, line {lines.first + index}: {item[:40]!r} is not a link such as 0-2"
            )
        source, target = int(match[1]), int(match[2])
        if source >= shape[0] or target >= shape[1]:
            raise UserError(
                f"{lines.name}, line {lines.first + index}: the link {item} is outside its sentences, of "
                f"{shape[0]} and {shape[1]} tokens. Links count from 0, with the source first"
            )
        links.add((source + 1, target + 1))
    return links
