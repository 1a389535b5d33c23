"""The input of a treebank command, and how its trees get their heads."""

import codecs
from dataclasses import dataclass
from pathlib import Path

from annotator.errors import UserError
from annotator.sentences.sentence import Sentence
from annotator.treebanks.conversion.merging import merge_all
from annotator.treebanks.derived import add_spines
from annotator.treebanks.files import stored_in
from annotator.treebanks.findings import Findings
from annotator.treebanks.heads import add_heads
from annotator.treebanks.reading import Scheme, read_as_is, rules_for
from annotator.treebanks.rules import Rules


@dataclass
class TreebankInput:
    paths: tuple[Path, ...]
    format: str | None = None
    encoding: str = "utf-8"
    scheme: Scheme | None = None
    rules: str | None = None
    heads: str | None = None
    dependencies: Path | None = None
    derive_spines: bool = False

    def __post_init__(self) -> None:
        try:
            codec = codecs.lookup(self.encoding).name
            "".encode(codec).decode(codec)
        except LookupError as error:
            raise UserError(f"unknown encoding {self.encoding}") from error
        self.encoding = "utf-8-sig" if codec == "utf-8" else codec
        if sum(map(bool, (self.heads, self.dependencies, self.derive_spines))) > 1:
            raise UserError("give only one of --heads, --dependencies and --derive-spines")
        for path in self.inputs:
            stored_in(path)

    @property
    def inputs(self) -> list[Path]:
        return [*self.paths, *filter(None, [self.dependencies])]

    def check_output(self, target: Path) -> None:
        for path in self.inputs:
            if target.exists() and stored_in(path).resolve().is_relative_to(target.resolve()):
                raise UserError(f"the output would replace the input {path}: choose another name")

    def as_is(self, findings: Findings) -> list[tuple[list[Sentence], Rules]]:
        """For each path, its sentences and the head rules for its format."""
        read = [read_as_is(path, self.format, self.scheme, findings, self.encoding) for path in self.paths]
        return [(sentences, rules_for(format_, self.rules)) for sentences, format_ in read]

    def read(self, findings: Findings, *, keep_phrases: bool) -> list[Sentence]:
        """With `keep_phrases`, constituency trees stay as they are unless an option asks for heads."""
        parts = self.as_is(findings)
        sentences = [sentence for own, _ in parts for sentence in own]
        if (self.rules or self.heads or self.dependencies) and not any(one.phrases for one in sentences):
            raise UserError("--rules, --heads and --dependencies need an input of constituency trees")
        if self.dependencies:
            twins, _ = read_as_is(self.dependencies, None, self.scheme, findings, self.encoding)
            return merge_all(sentences, twins, parts[0][1], findings)
        if self.derive_spines:
            return _with_spines(sentences, findings)
        if keep_phrases and not (self.rules or self.heads):
            return sentences
        if self.heads:
            return add_heads(sentences, parts[0][1], self.heads, findings)
        return [sentence for own, rules in parts for sentence in add_heads(own, rules, None, findings)]


def _with_spines(sentences: list[Sentence], findings: Findings) -> list[Sentence]:
    if all(token.head is None for sentence in sentences for token in sentence.tokens):
        raise UserError("--derive-spines needs dependency trees in the PDB scheme")
    result = []
    for sentence in sentences:
        with findings.catching(sentence.place):
            add_spines(sentence)
            result.append(sentence)
    return result
