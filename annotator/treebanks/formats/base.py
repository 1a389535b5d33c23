"""What every treebank format has."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pkgutil import resolve_name

from annotator.layers import Layer
from annotator.sentences.sentence import Sentence
from annotator.treebanks.files import File
from annotator.treebanks.findings import Findings
from annotator.treebanks.formats import FORMATS, markup
from annotator.trees.hybrid import Node

TREE_LAYERS: tuple[Layer, ...] = ("tag", "dependencies", "spines")

WriteTokens = Callable[[list[Sentence], str, Findings], list[str]]
"""Takes the dependency scheme too, and gives the text of each sentence that the format can hold."""


@dataclass(frozen=True)
class TreebankFormat:
    """It writes sentences by their trees or by their tokens. TEI has neither: the export writes it."""

    read: Callable[[File, Findings], Iterator[Sentence]]
    holds: tuple[Layer, ...]
    write_tree: Callable[[Sentence, Node, int], str] | None = None
    write_tokens: WriteTokens | None = None
    header: str = ""
    footer: str = ""
    has_one_scheme: bool = False
    """It has room for either dependency layer, and not for both."""
    suffixes: tuple[str, ...] = ()
    xml_roots: tuple[str, ...] = ()
    rules: str | None = None
    """The shipped head rules that serve it unless the user names others."""


def find_format(name: str) -> TreebankFormat:
    found: TreebankFormat = resolve_name(f"annotator.treebanks.formats.{FORMATS[name]}")
    return found


def format_of(file: File) -> str | None:
    """By its suffix or, for XML, its root element."""
    root = markup.root_name(file) if file.suffix in (".xml", ".tig", ".tiger") else None
    for name in FORMATS:
        format_ = find_format(name)
        if file.suffix in format_.suffixes or root in format_.xml_roots:
            return name
    return None


def one_by_one(write: Callable[[Sentence, str], str]) -> WriteTokens:
    """For a function that raises ValueError for a sentence that it can't write."""

    def write_all(sentences: list[Sentence], scheme: str, findings: Findings) -> list[str]:
        texts = []
        for sentence in sentences:
            with findings.catching(sentence.place):
                texts.append(write(sentence, scheme))
        return texts

    return write_all
