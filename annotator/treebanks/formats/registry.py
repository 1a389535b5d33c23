"""The treebank formats, and how a file shows which one it is in."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from annotator.layers import COLUMNS, Layer
from annotator.sentences.sentence import Sentence
from annotator.treebanks.files import File
from annotator.treebanks.findings import Findings
from annotator.treebanks.formats import (
    alpino,
    brackets,
    columns,
    conllu,
    conllu_writer,
    markup,
    negra,
    nkjp,
    tiger,
)
from annotator.trees.hybrid import Node


@dataclass(frozen=True)
class TreebankWriter:
    """Writes a sentence by its `tree` or by its `tokens`. TEI has neither: the export writes it."""

    holds: tuple[Layer, ...]
    tree: Callable[[Sentence, Node, int], str] | None = None
    tokens: Callable[[Sentence, str], str] | None = None
    header: str = ""
    footer: str = ""
    has_one_scheme: bool = False
    """It has room for either dependency layer, and not for both."""


@dataclass(frozen=True)
class TreebankFormat:
    read: Callable[[File, Findings], Iterator[Sentence]]
    writer: TreebankWriter
    suffixes: tuple[str, ...] = ()
    xml_roots: tuple[str, ...] = ()
    rules: str | None = None
    """The shipped head rules that serve it unless the user names others."""


_ALL = tuple(COLUMNS)
_TREES: tuple[Layer, ...] = ("tag", "dependencies", "spines")

FORMATS = {
    "conllu": TreebankFormat(conllu.read, TreebankWriter(_ALL, tokens=conllu_writer.write), (".conllu",)),
    "conllup": TreebankFormat(
        conllu.read,
        TreebankWriter(
            _ALL, tokens=partial(conllu_writer.write, plus=True), header=conllu_writer.PLUS_HEADER
        ),
        (".conllup",),
    ),
    "conllx": TreebankFormat(
        columns.read_conllx,
        TreebankWriter(
            ("lemma", "tag", "upos", "feats", "dependencies", "ud"),
            tokens=columns.write_conllx,
            has_one_scheme=True,
        ),
        (".conll", ".conllx"),
    ),
    "iob": TreebankFormat(
        columns.read_iob,
        TreebankWriter(("entities",), tokens=lambda sentence, _: columns.write_iob(sentence)),
        (".iob", ".iob2", ".bio", ".bioes", ".bilou"),
    ),
    "tiger": TreebankFormat(
        tiger.read,
        TreebankWriter((*_TREES, "lemma"), tiger.write, header=tiger.HEADER, footer=tiger.FOOTER),
        xml_roots=("corpus", "subcorpus"),
        rules="tiger",
    ),
    "negra": TreebankFormat(
        negra.read,
        TreebankWriter((*_TREES, "lemma"), negra.write, header=negra.HEADER),
        (".export", ".negra"),
        rules="tiger",
    ),
    "discbracket": TreebankFormat(
        brackets.read_discbracket,
        TreebankWriter(_TREES, brackets.write_discbracket),
        (".discbracket", ".dbr"),
    ),
    "penn": TreebankFormat(
        brackets.read_penn, TreebankWriter(_TREES, brackets.write_penn), (".mrg", ".ptb", ".penn")
    ),
    "alpino": TreebankFormat(
        alpino.read,
        TreebankWriter((*_TREES, "lemma"), alpino.write, header=alpino.HEADER, footer=alpino.FOOTER),
        xml_roots=("alpino_ds", "treebank"),
        rules="alpino",
    ),
    "tei": TreebankFormat(
        nkjp.read, TreebankWriter((*_TREES, "lemma", "ud", "entities")), xml_roots=("teiCorpus", "TEI")
    ),
}


def format_of(file: File) -> str | None:
    """By its suffix or, for XML, its root element."""
    root = markup.root_name(file) if file.suffix in (".xml", ".tig", ".tiger") else None
    for name, format_ in FORMATS.items():
        if file.suffix in format_.suffixes or root in format_.xml_roots:
            return name
    return None
