"""The treebank formats, and how a file shows which one it is in."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from annotator.treebanks import alpino, brackets, columns, conllu, markup, negra, nkjp, tiger
from annotator.treebanks.files import File
from annotator.treebanks.findings import Findings
from annotator.treebanks.sentence import Sentence


@dataclass(frozen=True)
class Format:
    read: Callable[[File, Findings], Iterator[Sentence]]
    suffixes: tuple[str, ...] = ()
    xml_roots: tuple[str, ...] = ()
    rules: str | None = None
    """The shipped head rules that serve it unless the user names others."""


FORMATS = {
    "conllu": Format(conllu.read, (".conllu",)),
    "conllup": Format(conllu.read, (".conllup",)),
    "conllx": Format(columns.read_conllx, (".conll", ".conllx")),
    "iob": Format(columns.read_iob, (".iob", ".iob2", ".bio", ".bioes", ".bilou")),
    "tiger": Format(tiger.read, xml_roots=("corpus", "subcorpus"), rules="tiger"),
    "negra": Format(negra.read, (".export", ".negra"), rules="tiger"),
    "discbracket": Format(brackets.read_discbracket, (".discbracket", ".dbr")),
    "penn": Format(brackets.read_penn, (".mrg", ".ptb", ".penn")),
    "alpino": Format(alpino.read, xml_roots=("alpino_ds", "treebank"), rules="alpino"),
    "tei": Format(nkjp.read, xml_roots=("teiCorpus", "TEI")),
}


def format_of(file: File) -> str | None:
    """By its suffix or, for XML, its root element."""
    root = markup.root_name(file) if file.suffix in (".xml", ".tig", ".tiger") else None
    for name, format_ in FORMATS.items():
        if file.suffix in format_.suffixes or root in format_.xml_roots:
            return name
    return None
