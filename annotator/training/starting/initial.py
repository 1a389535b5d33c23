"""The model that training starts from: its card, vocabulary, tokenizer and first weights."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from tokenizers import Tokenizer

from annotator.layers import LAYERS
from annotator.model import features
from annotator.model.card import Card, Shape, Source
from annotator.model.features import Featuriser
from annotator.model.folder import ModelFolder
from annotator.model.network.network import Network
from annotator.model.network.small import SmallEncoder
from annotator.model.network.storage import load_network
from annotator.model.vocabulary import Vocabulary
from annotator.text.dictionary import dictionary_id
from annotator.text.word_cache import WordCache
from annotator.training.data import texts
from annotator.training.data.labels import inventories
from annotator.training.data.loading import Data
from annotator.training.job import PretrainedSettings, TrainingJob
from annotator.training.starting.fine_tuning import (
    inherit_weights,
    inherited_licence,
    inherited_sources,
    rate_share,
    taught_lemmas,
)
from annotator.training.starting.vectors import word_vectors

if TYPE_CHECKING:
    from annotator.training.starting.subwords import Pretrained

RAW_TEXT_WEIGHT = 0.25
"""What an occurrence in unlabelled text counts for, beside one in a training sentence."""
VECTOR_SCALE = 0.25
N_FEATURES = 20_000
"""Beside a pretrained encoder, lexical features serve only the sentence splitter and the choice of lemmas."""


@dataclass
class ModelInTraining:
    card: Card
    vocabulary: Vocabulary
    tokenizer: Tokenizer | None
    network: Network


def new_model(job: TrainingJob, data: Data, word_cache: WordCache) -> ModelInTraining:
    labelled = np.concatenate([aligned.pieces.entry for aligned, _ in data.train])
    raw = texts.running_entries(job.raw_text, word_cache)
    counts = np.bincount(labelled, minlength=len(word_cache.entries))
    counts = counts + RAW_TEXT_WEIGHT * np.bincount(raw, minlength=len(counts))
    encoder = job.encoder
    vocabulary = _vocabulary(word_cache, counts, getattr(encoder, "n_features", N_FEATURES))
    vocabulary.labels = inventories(data.train, data.layers, {}, job.min_rule_count)
    sources = []
    if len(raw):
        sources.append(Source(name="Unlabelled text", credit=job.raw_text_credit, n_segments=len(raw)))

    def make(shape: Shape, donor: "Pretrained | None") -> ModelInTraining:
        vocabulary.n_subwords = donor.tokenizer.get_vocab_size() if donor else 0
        dictionary = dictionary_id() if job.dictionary else None
        card = _card(job, data, sources, dictionary=dictionary, encoder=shape, head_width=job.head_width)
        torch.manual_seed(job.seed)
        return ModelInTraining(
            card, vocabulary, donor.tokenizer if donor else None, Network(card, vocabulary, job.dropout)
        )

    if isinstance(encoder, PretrainedSettings):
        pretrained = _pretrained(encoder, word_cache, counts)
        sources.append(Source(name=encoder.name, credit="Pretrained encoder"))
        if encoder.adapters:
            vocabulary.subword_rows = pretrained.rows
            return make(pretrained.shape, pretrained)
        model = make(pretrained.shape, pretrained)
        model.network.encoder.get_submodule("transformer").load_state_dict(pretrained.weights())
        return model

    donor = None
    if name := encoder.subwords_from:
        donor = _pretrained(
            PretrainedSettings(kind="pretrained", name=name, n_subwords=encoder.n_subwords),
            word_cache,
            counts,
        )
        sources.append(Source(name=name, credit="Subword embeddings"))
    model = make(encoder.shape, donor)
    small = model.network.encoder
    assert isinstance(small, SmallEncoder)
    if donor:
        small.subwords.weight.data = 2 * VECTOR_SCALE * donor.reduced_embeddings(encoder.subword_width)
    if len(raw):
        lexical = Featuriser(word_cache, vocabulary, None).lexical()
        vectors = word_vectors(lexical, np.concatenate([raw, labelled]), *small.lexical.weight.shape)
        small.lexical.weight.data = torch.where(
            vectors == 0, small.lexical.weight.data, VECTOR_SCALE * vectors
        )
    return model


def _pretrained(encoder: PretrainedSettings, word_cache: WordCache, counts: np.ndarray) -> "Pretrained":
    from annotator.training.starting.subwords import load_pretrained  # transformers is slow to import

    forms: Counter[str] = Counter()
    for entry, count in zip(word_cache.entries, counts.tolist(), strict=True):
        forms[entry.form] += count
    return load_pretrained(encoder, forms)


def continued_model(
    job: TrainingJob, data: Data, word_cache: WordCache, folder: ModelFolder
) -> ModelInTraining:
    """An existing model with the data's layers. New labels and new heads start from nothing."""
    old = folder.card
    labels = inventories(data.train, data.layers, folder.vocabulary.labels, job.min_rule_count)
    lemmas = folder.vocabulary.taught_lemmas
    if job.teach_lemmas:
        lemmas = taught_lemmas(data, word_cache, lemmas)
    vocabulary = replace(folder.vocabulary, labels=labels, taught_lemmas=lemmas)
    card = _card(
        job,
        data,
        inherited_sources(data.sources, old),
        dictionary=old.dictionary and dictionary_id(),
        encoder=old.encoder,
        head_width=old.head_width,
        n_trained_segments=old.n_trained_segments,
    )
    card.licence = inherited_licence(job.licence, old)
    torch.manual_seed(job.seed)
    network = Network(card, vocabulary, job.dropout)
    inherit_weights(load_network(folder), network, rate_share(data))
    return ModelInTraining(card, vocabulary, folder.load_tokenizer(), network)


def _card(job: TrainingJob, data: Data, sources: list[Source], **settings: Any) -> Card:
    described = job.model_dump(include={"name", "description", "licence", "precision", "seed"})
    layers = [layer for layer in LAYERS if layer in data.layers]
    return Card(**described, **settings, layers=layers, sources=data.sources + sources)


def _vocabulary(word_cache: WordCache, counts: np.ndarray, n_features: int) -> Vocabulary:
    lexical: Counter[str] = Counter()
    signatures: Counter[features.Signature] = Counter()
    for entry, count in zip(word_cache.entries, counts.tolist(), strict=True):
        signatures[features.signature(entry)] += count
        for name in features.lexical_features(entry):
            lexical[name] += count
    flags: Counter[str] = Counter()
    for signature, count in signatures.items():
        flags.update(dict.fromkeys(features.flags_of(signature), count))
    del lexical[""]
    # A word seen once stays unknown, which is how the network learns what to do with unknown words.
    common = [name for name, count in lexical.most_common(n_features - 1) if count >= 2]
    return Vocabulary(
        features=["", *common], flags=sorted(flag for flag, count in flags.items() if count >= 10)
    )
