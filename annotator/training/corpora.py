"""Reads a job's corpora into sentences that hold only the layers to be learnt."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from annotator.errors import UserError
from annotator.model.card import LAYERS, Layer
from annotator.training.job import Corpus
from annotator.treebanks import conllu
from annotator.treebanks.sentence import Sentence, Token
from annotator.trees.polish import derive_spines

# The fields of a token that make up each layer. The first one tells whether a token has the layer.
FIELDS: dict[Layer, tuple[str, ...]] = {
    "tag": ("tag",),
    "lemma": ("lemma",),
    "upos": ("upos",),
    "feats": ("feats",),
    "dependencies": ("head", "relation"),
    "spines": ("spine", "attach_to", "attach_height"),
    "ud": ("ud_head", "ud_relation"),
    "entities": ("ne",),
}


@dataclass
class Dataset:
    """The training or the dev part of a corpus."""

    corpus: Corpus
    sentences: list[Sentence]
    layers: set[Layer]
    faults: list[UserError] = field(default_factory=list)
    """Why sentences of the file were left out."""


def read_dataset(corpus: Corpus, path: Path, ud_path: Path | None, wanted: list[Layer] | None) -> Dataset:
    faults: list[UserError] = []
    sentences = list(conllu.read(path, corpus.scheme, faults))
    # Published treebanks have the odd broken row. More than that is a broken file.
    if len(faults) > len(sentences) // 1000:
        raise faults[0]
    if not sentences:
        raise UserError(f"{path} holds no sentence")
    if ud_path:
        _add_ud_trees(sentences, path, ud_path)
    for sentence in sentences:
        if corpus.derive_spines:
            try:
                _add_spines(sentence)
            except ValueError as error:
                raise UserError(f"{path}, sentence {sentence.id}: {error}") from error
        if corpus.doubtful_arcs:
            _forget_arcs(sentence.tokens, corpus.doubtful_arcs)
        if not sentence.has_spacing:
            _guess_spacing(sentence.tokens)
    present = present_layers(sentences)
    for layer in set(corpus.layers or []) - present:
        raise UserError(f"{path} has no {layer} layer, which corpus {corpus.name} asks for")
    layers = present & set(corpus.layers or LAYERS) & set(wanted or LAYERS)
    cleared = [name for layer in present - layers for name in FIELDS.get(layer, ())]
    for token in (token for sentence in sentences for token in sentence.tokens) if cleared else ():
        for name in cleared:
            setattr(token, name, None)
    return Dataset(corpus, sentences, layers, faults)


def present_layers(sentences: list[Sentence]) -> set[Layer]:
    layers: set[Layer] = {
        layer
        for layer, (name, *_) in FIELDS.items()
        if any(getattr(token, name) is not None for sentence in sentences for token in sentence.tokens)
    }
    if any(sentence.has_spacing for sentence in sentences):
        layers |= {"sentences", "segments"}
    return layers


def _add_spines(sentence: Sentence) -> None:
    tokens = sentence.tokens
    heads = [token.head for token in tokens if token.head is not None]
    if len(heads) < len(tokens):
        return
    spines = derive_spines(
        forms=[token.form for token in tokens],
        lemmas=[token.lemma or token.form for token in tokens],
        tags=[token.tag or "ign" for token in tokens],
        heads=heads,
        relations=[token.relation for token in tokens],
    )
    for token, spine in zip(tokens, spines, strict=True):
        token.spine, token.attach_to, token.attach_height = spine


def _forget_arcs(tokens: list[Token], pattern: re.Pattern[str]) -> None:
    doubtful = [token for token in tokens if pattern.fullmatch(f"{token.tag} {token.relation or '_'}")]
    for token in doubtful + [tokens[token.head - 1] for token in doubtful if token.head]:
        for name in FIELDS["dependencies"] + FIELDS["spines"]:
            setattr(token, name, None)


def _add_ud_trees(sentences: list[Sentence], path: Path, ud_path: Path) -> None:
    twins = list(conllu.read(ud_path, "ud"))
    if len(twins) != len(sentences):
        raise UserError(f"{ud_path} has {len(twins)} sentences and {path} has {len(sentences)}")
    for number, (sentence, twin) in enumerate(zip(sentences, twins, strict=True), 1):
        if [token.form for token in sentence.tokens] != [token.form for token in twin.tokens]:
            raise UserError(f"sentence {number} of {ud_path} has other tokens than in {path}")
        for token, other in zip(sentence.tokens, twin.tokens, strict=True):
            token.ud_head, token.ud_relation = other.ud_head, other.ud_relation


def _guess_spacing(tokens: list[Token]) -> None:
    """The network sees spacing, so a treebank without any gets the usual kind. It trains no segmenter."""
    in_quotes = False
    for previous, token in zip([Token(""), *tokens], tokens, strict=False):
        in_quotes ^= token.form == '"'
        is_quote = token.form == '"'
        is_ending = (token.tag or "").startswith("aglt") or (
            token.form == "by" and (previous.tag or "").startswith("praet")
        )
        is_compound = token.form == "-" and previous.tag == "adja"
        if token.form in ".,;:!?)]”»…%" or is_ending or is_compound or (is_quote and not in_quotes):
            previous.space_after = False
        if token.form in "([„«" or is_compound or (is_quote and in_quotes):
            token.space_after = False
