"""How well a model finds sentences and paragraphs in text laid out in different ways. See docs/layout.md.

    python benchmarks/layout.py DATA [--model pl-fast] [--part dev]

Only the prepare stage runs, so `pl-large` needs no encoder.
"""

import argparse
import random
import re
import textwrap
from itertools import groupby, pairwise
from pathlib import Path

import numpy as np
from measuring import read_texts

from annotator.model.folder import ModelFolder
from annotator.pipeline.prepare import Preparer
from annotator.text.characters import Gap
from annotator.text.document import Document
from annotator.text.parts import blocks
from annotator.treebanks.reading import read_treebank

SPEECH = ("711", "720")
"""NKJP's ids of transcribed conversations and broadcasts start so."""


class Finder:
    """Places in a text are counted in characters other than white space, so that layouts compare."""

    def __init__(self, model):
        self.preparer = Preparer(ModelFolder.find(model))

    def find(self, texts):
        """The starts of sentences and paragraphs, with their texts' numbers, and the sentences' lengths."""
        sentences, paragraphs, lengths = [], [], []
        places = [np.cumsum([not character.isspace() for character in text]) - 1 for text in texts]
        for parts in blocks((Document(str(number), text) for number, text in enumerate(texts)), 200_000):
            block = self.preparer.prepare(parts)
            lengths += np.diff(block.offsets).tolist()
            for first in block.offsets[:-1].tolist():
                number = int(parts[block.pieces.part[first]].document.id)
                sentences.append((number, int(places[number][block.pieces.start[first]])))
                if block.pieces.gap[first] == Gap.PARAGRAPH:
                    paragraphs.append(sentences[-1])
        return sentences, paragraphs, np.array(lengths)


def size(text):
    return len("".join(text.split()))


def starts_of(documents):
    """The places of the strings that make up each document."""
    return [
        (number, start)
        for number, strings in enumerate(documents)
        for start in np.cumsum([0, *map(size, strings[:-1])]).tolist()
    ]


def f1(found, gold):
    """A sentence or paragraph is right if both its ends are."""
    found, gold = (
        {(a, b if a[0] == b[0] else None) for a, b in pairwise([*s, (-1, 0)])} for s in (found, gold)
    )
    return 200 * len(found & gold) / (len(found) + len(gold))


def wrap(paragraph, width, indent=""):
    lines = textwrap.wrap(
        paragraph, width, initial_indent=indent, break_long_words=False, break_on_hyphens=False
    )
    return "\n".join(lines)


def wrap_ragged(paragraph, chance):
    lines, width = [""], chance.randint(50, 80)
    for word in paragraph.split():
        if lines[-1] and len(lines[-1]) + len(word) > width:
            lines.append("")
            width = chance.randint(50, 80)
        lines[-1] += word + " "
    return "\n".join(map(str.rstrip, lines))


def layouts():
    """Ways to lay out a list of paragraphs."""
    chance = random.Random(0)
    yield "blank lines", "\n\n".join
    yield "one paragraph a line", "\n".join
    for between, name in (("\n\n", "blank lines"), ("\n", "no blank lines")):
        for width in (30, 72, 160):
            yield f"wrapped at {width}, {name}", lambda ps, w=width, b=between: b.join(wrap(p, w) for p in ps)
        yield f"wrapped at 50 to 80, {name}", lambda ps, b=between: b.join(wrap_ragged(p, chance) for p in ps)
    yield "wrapped at 72, first lines indented", lambda ps: "\n".join(wrap(p, 72, "    ") for p in ps)


def written_nkjp(path):
    """Documents, as paragraphs of sentences."""
    documents = []
    for name, sentences in groupby(read_treebank(path), lambda sentence: sentence.id.split("/")[0]):
        if not name.startswith(SPEECH):
            documents.append([])
            for sentence in sentences:
                if sentence.starts_paragraph or not documents[-1]:
                    documents[-1].append([])
                documents[-1][-1].append(sentence.layout()[0])
    return documents


def score_nkjp(finder, path):
    documents = written_nkjp(path)
    flat = [[sentence for paragraph in document for sentence in paragraph] for document in documents]
    joined = [[" ".join(paragraph) for paragraph in document] for document in documents]
    print(f"NKJP's written texts, {sum(map(len, flat))} sentences: F1 of sentences, and of paragraphs")
    for name, lay_out in [*layouts(), ("in lower case", lambda paragraphs: "\n\n".join(paragraphs).lower())]:
        sentences, paragraphs, _ = finder.find([lay_out(document) for document in joined])
        print(f"  {name:40}{f1(sentences, starts_of(flat)):6.1f}{f1(paragraphs, starts_of(joined)):7.1f}")


def score_paragraphs(finder, sources):
    print("One paragraph a line: F1 of paragraphs, against the same text with blank lines")
    for name, texts in sources.items():
        _, gold, _ = finder.find(texts)
        _, found, _ = finder.find([re.sub(r"\n\s*\n", "\n", text) for text in texts])
        print(f"  {name:40}{f1(found, gold):6.1f}")


def score_headlines(finder, titles, articles):
    print(f"{len(titles)} headlines on the line above an article: % that end a sentence")
    for name, lay_out in (
        ("one paragraph a line", lambda title, text: f"{title}\n{text}"),
        ("above one sentence", lambda title, text: f"{title}\n{re.split(r'(?<=[a-z]{4}[.]) ', text)[0]}"),
        ("wrapped at 72", lambda title, text: "\n".join(wrap(p, 72) for p in (title, text))),
    ):
        sentences, _, _ = finder.find(list(map(lay_out, titles, articles)))
        n_ended = len(set(sentences) & set(enumerate(map(size, titles))))
        print(f"  {name:40}{100 * n_ended / len(titles):6.1f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder with gold/ and text/")
    parser.add_argument("--model", default="pl-fast")
    parser.add_argument(
        "--part", choices=["dev", "test"], default="dev", help="of NKJP, and the half of each text"
    )
    arguments = parser.parse_args()
    finder = Finder(arguments.model)

    def sample(name, count):
        half = read_texts(arguments.data / f"text/{name}.jsonl.zst")[arguments.part == "test" :: 2]
        return random.Random(0).sample(half, count)

    score_nkjp(finder, arguments.data / f"gold/nkjp/{arguments.part}.conllup.zst")
    counts = {"kwjp": 300, "sejm": 200, "web": 100, "wikipedia": 100, "textbooks": 86, "novels": 10}
    sources = {name: [text[:20_000] for text in sample(name, count)] for name, count in counts.items()}
    score_paragraphs(finder, sources)
    # The short sentences of the web, less their full stops, stand for headlines.
    short = [line for text in sample("web", 200) for line in text.split("\n\n") if 15 < len(line) < 90]
    titles = [line[:-1] for line in short if re.fullmatch(r"[A-ZĆŁŚŹŻ].*\w\w\w\.", line)][::3][:300]
    score_headlines(finder, titles, [text.split("\n")[0] for text in sample("kwjp", len(titles))])
    _, _, lengths = finder.find(sample("statutes", 190))
    share = 100 * lengths[lengths > 100].sum() / lengths.sum()
    print(f"Statutes: {share:.1f}% of pieces are in sentences of over 100")


if __name__ == "__main__":
    main()
