"""Running text as examples for the context model: each word without diacritics, and the spelling it had."""

import io
import json
import random
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from annotator.text.dictionary import Dictionary
from annotator.text.spelling.candidates import Candidate, candidates_of
from annotator.text.spelling.context import REACH
from annotator.text.spelling.variants import STRIPPING

CHARACTERS = {"sejm": 9e6, "novels": 9e6, "web": 8e6, "kwjp": 4e6, "textbooks": 2e6, "wikipedia": 2e6}
N_ENGLISH = 6000
WORD = re.compile(r"[^\W\d_]+|\d+(?:[.,]\d+)*|\.\.\.|\S")
OLD_SPELLING = re.compile(r"\b(?:tem|czem|niem|któremi)\b|é")
BOUNDARY = 0


@dataclass
class Examples:
    candidates: list[list[Candidate]]
    """For each distinct word without diacritics. The first stands for the boundary of a paragraph."""
    words: np.ndarray
    answers: np.ndarray
    """For each running word, which of its candidates was written, or -1 if none."""


def lines_of(path: Path) -> Iterator[str]:
    with io.TextIOWrapper(pa.input_stream(path), encoding="utf-8") as lines:
        yield from lines


def polish_paragraphs(data: Path) -> Iterator[str]:
    for name, n_characters in CHARACTERS.items():
        texts = [json.loads(line)["text"] for line in lines_of(data / f"text/{name}.jsonl.zst")]
        paragraphs = [item for text in texts for item in text.split("\n\n") if not OLD_SPELLING.search(item)]
        share = n_characters / sum(map(len, paragraphs))
        yield from (paragraph for paragraph in paragraphs if random.random() < share)
    for line in lines_of(data / "gold/nkjp/train.conllup.zst"):
        if line.startswith("# text = "):
            yield line.removeprefix("# text = ")
    for line in lines_of(data / "parallel/tatoeba.en-pl.tsv.zst"):
        yield line.split("\t")[1]


def english_paragraphs(data: Path) -> list[str]:
    """They teach that `zone` and `male` among foreign words are not `żonę` and `małe`."""
    lines = list(lines_of(data / "parallel/tatoeba.en-pl.tsv.zst"))
    return [line.split("\t")[0] for line in random.sample(lines, N_ENGLISH)]


def is_careless(candidates: list[Candidate]) -> bool:
    """Whether the word shows that its writer left diacritics out, as `byc` and `sie` do."""
    written, *others = candidates
    is_rare = not written.readings or written.spelling in ("sie", "sa", "moze")
    return written.spelling.islower() and is_rare and any(item.log_count > 6 for item in others)


def examples_of(data: Path) -> Examples:
    random.seed(0)
    polish = [WORD.findall(paragraph) for paragraph in dict.fromkeys(polish_paragraphs(data))]
    english = [WORD.findall(paragraph) for paragraph in english_paragraphs(data)]
    written = Counter(word for paragraph in polish + english for word in paragraph)
    stripped = ["¶", *dict.fromkeys(word.translate(STRIPPING) for word in written)]
    numbers = {word: number for number, word in enumerate(stripped)}
    candidates = candidates_of(stripped, Dictionary())
    careless = {own[0].spelling for own in candidates if is_careless(own)}
    paragraphs = [paragraph for paragraph in polish if careless.isdisjoint(paragraph)] + english
    random.shuffle(paragraphs)

    rows = {"": (BOUNDARY, -1)}
    for word in written:
        number = numbers[word.translate(STRIPPING)]
        spellings = [item.spelling for item in candidates[number]]
        rows[word] = (number, spellings.index(word) if word in spellings else -1)
    running = [rows[word] for paragraph in paragraphs for word in [""] * REACH + paragraph] + [
        rows[""]
    ] * REACH
    return Examples(candidates, *np.array(running, np.int32).T)
