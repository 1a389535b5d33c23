"""What the scripts in this folder read and write."""

import argparse
import gzip
from collections.abc import Iterable, Iterator
from pathlib import Path

from annotator.sentences.sentence import Token
from annotator.text.unknown.tables import FOLDER
from annotator.treebanks.files import File
from annotator.treebanks.findings import Findings
from annotator.treebanks.reading import read_treebank


def data_folder(description: str | None) -> Path:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="The folder with gold/, text/ and parallel/.")
    return parser.parse_args().data


def rows_of(path: Path) -> Iterator[list[str]]:
    return (line.rstrip("\n").split("\t") for line in File(path, str(path)).lines())


def kwjp_counts(data: Path) -> list[tuple[str, str, int]]:
    """Lemma, word class and count in KWJP's 100 million words."""
    _, *rows = rows_of(data / "text/kwjp-lemma-counts.tsv.zst")
    return [(lemma, word_class, int(count)) for lemma, word_class, count in rows]


def tokens_of(path: Path) -> Iterator[Token]:
    """Malformed sentences are left out."""
    return (token for sentence in read_treebank(path, findings=Findings()) for token in sentence.tokens)


def write_table(name: str, rows: Iterable[tuple[object, object]]) -> None:
    text = "".join(f"{key}\t{value}\n" for key, value in rows)
    path = FOLDER / f"{name}.tsv.gz"
    path.write_bytes(gzip.compress(text.encode(), mtime=0))
    print(f"{path.name}: {text.count(chr(10)):,} rows, {path.stat().st_size:,} bytes")
