"""Prepares English-Polish pairs for an aligner and for `annotator project`.

pairs.py english FOLDER PAIRS.tsv...           writes the English side, for the parser's vocabulary
pairs.py annotate FOLDER PAIRS.tsv... --english-model DIR --polish-model NAME
"""

import argparse
import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

import annotator
from annotator.sentences.sentence import Sentence, Token
from annotator.treebanks.files import File
from annotator.treebanks.findings import Findings
from annotator.treebanks.formats.conllu.writer import write as write_conllu

MOST_WORDS = 40
STEM = 5


def read_pairs(paths: list[Path]) -> Iterator[tuple[str, str, str]]:
    """Id, English and Polish. Crawled pairs that are no sentences, or are of unlike lengths, are left out."""
    for path in paths:
        for number, line in enumerate(File(path, str(path)).lines(), 1):
            sides = line.strip().split("\t")
            lengths = [len(side.split()) for side in sides]
            are_sentences = all(re.fullmatch(r"\W?[^\W\d_a-z].*[.?!]\W?", side) for side in sides)
            if len(sides) == 2 and are_sentences and max(lengths) <= min(MOST_WORDS, 2 * min(lengths) + 1):
                yield f"{path.name.partition('.')[0]}-{number}", sides[0], sides[1]


def annotate(model: str, ids: list[str], texts: list[str], columns: list[str]) -> dict[str, Sentence]:
    """The texts that are one sentence."""
    table = annotator.load(model).annotate(texts, ids)
    rows = zip(
        *(table[name].to_pylist() for name in ("doc_id", "sentence", "token", "space_after", *columns)),
        strict=True,
    )
    sentences = {}
    for id_, group in groupby(rows, key=lambda row: row[0]):
        own = list(group)
        if own[-1][1] == 1:
            tokens = [Token(row[2], row[3], **dict(zip(columns, row[4:], strict=True))) for row in own]
            tokens[-1].space_after = True
            sentences[id_] = Sentence(tokens, id_)
    return sentences


def line(words: Iterable[str]) -> str:
    """The aligner splits at white space, which a lemma may hold: `itd.` stands for `i tak dalej`."""
    return " ".join("_".join(word.lower().split()) for word in words) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=["english", "annotate"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("pairs", type=Path, nargs="+")
    parser.add_argument("--english-model")
    parser.add_argument("--polish-model", default="pl-fast")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    ids, english, polish = map(list, zip(*read_pairs(options.pairs), strict=True))
    if options.step == "english":
        (options.folder / "english.txt").write_text("\n\n".join(english), "utf-8")
        return
    sides = {
        "en": annotate(options.english_model, ids, english, ["lemma", "upos", "ud_head", "ud_relation"]),
        "pl": annotate(options.polish_model, ids, polish, ["lemma", "tag", "upos", "feats"]),
    }
    kept = [id_ for id_ in ids if all(id_ in side for side in sides.values())]
    for language, side in sides.items():
        sentences = [side[id_] for id_ in kept]
        files = {
            "conllu": write_conllu(sentences, "ud", Findings(strict=True)),
            "lemmas": [line(sentence.column("lemma")) for sentence in sentences],
            "stems": [line(form[:STEM] for form in sentence.column("form")) for sentence in sentences],
        }
        for suffix, parts in files.items():
            (options.folder / f"{language}.{suffix}").write_text("".join(parts), "utf-8")
    print(f"Kept {len(kept):,} pairs.")


if __name__ == "__main__":
    main()
