"""Reads a job's corpora into sentences that hold only the layers to be learnt."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from annotator.errors import UserError
from annotator.layers import COLUMNS, LAYERS, Layer, columns_of
from annotator.sentences.sentence import Sentence, Token
from annotator.training.job import CorpusSettings
from annotator.treebanks.derived import add_spines
from annotator.treebanks.findings import Findings
from annotator.treebanks.reading import read_treebank
from annotator.treebanks.spacing import guess_spacing


@dataclass
class Dataset:
    """The training or the dev part of a corpus."""

    corpus: CorpusSettings
    sentences: list[Sentence]
    layers: set[Layer]
    findings: Findings = field(default_factory=Findings)
    taught: dict[str, set[Layer]] = field(default_factory=dict)
    """The layers that each model, by its name, has supplied."""


def read_sentences(corpus: CorpusSettings, path: Path, findings: Findings) -> list[Sentence]:
    sentences = read_treebank(
        path,
        format_=corpus.format,
        scheme=corpus.scheme,
        rules=corpus.rules,
        heuristic=corpus.heads,
        findings=findings,
    )
    # Published treebanks have the odd broken row. More than that is a broken file.
    if len(findings.faults) > len(sentences) // 1000:
        raise findings.faults[0]
    return sentences


def read_dataset(
    corpus: CorpusSettings, path: Path, ud_path: Path | None, wanted: list[Layer] | None
) -> Dataset:
    findings = Findings()
    sentences = read_sentences(corpus, path, findings)
    if ud_path:
        _add_ud_trees(sentences, path, ud_path)
    for sentence in sentences:
        if corpus.derive_spines and None not in sentence.column("head"):
            with Findings(strict=True).catching(sentence.place):
                add_spines(sentence)
        if corpus.doubtful_arcs:
            _forget_arcs(sentence.tokens, corpus.doubtful_arcs)
        if not sentence.has_spacing:
            guess_spacing(sentence.tokens)
    present = present_layers(sentences)
    for layer in set(corpus.layers or []) - present - {"sentences", "segments"}:
        raise UserError(f"{path} has no {layer} layer, which corpus {corpus.name} asks for")
    layers = present & set(corpus.layers or LAYERS) & set(wanted or LAYERS)
    cleared = [name for layer in present - layers for name in columns_of(layer)]
    for token in (token for sentence in sentences for token in sentence.tokens) if cleared else ():
        for name in cleared:
            setattr(token, name, None)
    return Dataset(corpus, sentences, layers, findings)


def hold_out(dataset: Dataset) -> Dataset:
    """Takes the sentences that its corpus holds out from a training set."""
    corpus, sentences = dataset.corpus, dataset.sentences
    if corpus.held_out >= len(sentences):
        raise UserError(f"corpus {corpus.name} has {len(sentences)} sentences, too few for its held_out")
    chosen = {step * len(sentences) // corpus.held_out for step in range(corpus.held_out)}
    dataset.sentences = [item for index, item in enumerate(sentences) if index not in chosen]
    return Dataset(corpus, [sentences[index] for index in sorted(chosen)], set(dataset.layers))


def present_layers(sentences: list[Sentence]) -> set[Layer]:
    layers: set[Layer] = {
        layer
        for layer, (name, *_) in COLUMNS.items()
        if any(getattr(token, name) is not None for sentence in sentences for token in sentence.tokens)
    }
    if any(sentence.has_spacing for sentence in sentences):
        layers |= {"sentences", "segments"}
    return layers


def _forget_arcs(tokens: list[Token], pattern: re.Pattern[str]) -> None:
    doubtful = [token for token in tokens if pattern.fullmatch(f"{token.tag} {token.relation or '_'}")]
    for token in doubtful + [tokens[token.head - 1] for token in doubtful if token.head]:
        for name in columns_of("dependencies", "spines"):
            setattr(token, name, None)


def _add_ud_trees(sentences: list[Sentence], path: Path, ud_path: Path) -> None:
    twins = read_treebank(ud_path, scheme="ud")
    if len(twins) != len(sentences):
        raise UserError(f"{ud_path} has {len(twins)} sentences and {path} has {len(sentences)}")
    for number, (sentence, twin) in enumerate(zip(sentences, twins, strict=True), 1):
        if [token.form for token in sentence.tokens] != [token.form for token in twin.tokens]:
            raise UserError(f"sentence {number} of {ud_path} has other tokens than in {path}")
        for token, other in zip(sentence.tokens, twin.tokens, strict=True):
            token.ud_head, token.ud_relation = other.ud_head, other.ud_relation
