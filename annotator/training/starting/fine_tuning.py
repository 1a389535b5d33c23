"""What differs when a job starts from a model: it must learn the new sentences and keep all else."""

from typing import Any, cast

import torch
from torch import Tensor, nn
from torch.nn.utils import parametrize

from annotator.model.card import Card, Source
from annotator.model.network.heads import Classifier, TagAwareClassifier
from annotator.model.network.network import Network
from annotator.model.network.storage import learnt_state
from annotator.text.correction import correct
from annotator.text.dictionary import Analyser, analyses_of
from annotator.text.lemmas import case_of
from annotator.text.unknown.guessing import Prediction
from annotator.text.unknown.lemmatiser import lemmas_of
from annotator.text.word_cache import WordCache
from annotator.training.data.loading import Data
from annotator.training.job import TrainingJob

FULL_RATE_SEGMENTS = 25_000
"""With fewer segments than this, the default learning rates are lowered."""
N_SCORED_SENTENCES = 300
MIN_CALIBRATION_SEGMENTS = 2000
"""A smaller dev set would only spoil the model's confidences."""

_RATES = ("learning_rate", "pretrained_learning_rate", "adapter_learning_rate")
_FEW_SENTENCES = {
    "min_rule_count": 1,  # A corrected lemma may be the only one of its kind.
    "optimiser": "adamw",  # Its steps shrink once the sentences are learnt, and Muon's do not.
    "epochs": 30,
    "patience": 30,
    "dropout": 0.1,
}


def rate_share(data: Data) -> float:
    """The part of the default learning rates that so much data may use."""
    return float(min(1.0, sum(len(aligned.tokens) for aligned, _ in data.train) / FULL_RATE_SEGMENTS) ** 0.5)


def with_gentle_defaults(job: TrainingJob, data: Data) -> TrainingJob:
    """Settings that the job gives stay as they are."""
    share = rate_share(data)
    defaults: dict[str, Any] = {name: getattr(job, name) * share for name in _RATES}
    if share < 1:
        defaults |= _FEW_SENTENCES
    given = job.model_fields_set
    return job.model_copy(update={name: value for name, value in defaults.items() if name not in given})


class _Hastened(nn.Module):
    """Stores rows scaled down. Adam's steps have one size, so those rows learn that much faster."""

    factors: Tensor

    def __init__(self, factors: Tensor) -> None:
        super().__init__()
        self.register_buffer("factors", factors[:, None])

    def forward(self, stored: Tensor) -> Tensor:
        return stored * self.factors

    def right_inverse(self, weight: Tensor) -> Tensor:
        return weight / self.factors


@torch.no_grad()
def inherit_weights(parent: Network, network: Network, share: float) -> None:
    """Copies the parent's weights. What is new starts from nothing, and must make up for the lowered rate.

    Inventories only grow at their ends, so an old label keeps its row within its output.
    """
    old = learnt_state(parent)
    for name, tensor in learnt_state(network).items():
        # A new label has to overtake old ones that the model is sure of. A new head has no such rivals.
        factors = torch.full((len(tensor),), 1 / share**2 if name in old else 1 / share)
        layer_name, _, kind = name.rpartition(".")
        layer, owner_name = network.get_submodule(layer_name), layer_name.rpartition(".")[0]
        owner = network.get_submodule(owner_name)
        if name in old and isinstance(owner, Classifier) and layer is owner.output:
            old_sizes = cast(Classifier, parent.get_submodule(owner_name)).sizes
            old_rows = dict(zip(old_sizes, old[name].split(list(old_sizes.values())), strict=True))
            places = torch.arange(len(tensor)).split(list(owner.sizes.values()))
            for output, own in zip(owner.sizes, places, strict=True):
                if output in old_rows:
                    kept = own[: len(old_rows[output])]
                    tensor[kept], factors[kept] = old_rows[output], 1
        elif name in old:
            n_rows = min(len(tensor), len(old[name]))
            tensor[:n_rows], factors[:n_rows] = old[name][:n_rows], 1
            if isinstance(owner, TagAwareClassifier):
                tensor[n_rows - 1 :] = old[name][-1]  # New tags start as the unknown one, which stays last.
        if kind == "weight" and isinstance(layer, nn.Linear) and (factors > 1).any():
            parametrize.register_parametrization(layer, "weight", _Hastened(factors))


def taught_lemmas(data: Data, word_cache: WordCache, known: dict[str, list[str]]) -> dict[str, list[str]]:
    """The `known` ones, and each gold lemma that decoding would replace."""
    found = {form: set(lemmas) for form, lemmas in known.items()}
    for aligned, _ in data.train:
        dataset = aligned.dataset
        if "lemma" in set(dataset.corpus.own_conventions).union(*dataset.taught.values()):
            continue
        pairs = zip(aligned.forms, aligned.tokens, strict=True)
        for form, lemma, tag in {(form, token.lemma, token.tag) for form, token in pairs}:
            if lemma and tag and _decoded(form, lemma, tag, word_cache.analyser) != lemma:
                found.setdefault(form, set()).add(lemma)
    return {form: sorted(found[form]) for form in sorted(found)}


def _decoded(form: str, lemma: str, tag: str, analyser: Analyser) -> str:
    """What becomes of a lemma that the network is sure of."""
    analyses = analyses_of(analyser, form)
    corrected, _ = correct(form, lemma, tag, analyses, {})
    if not analyser.is_polish:
        return corrected
    return lemmas_of(form, Prediction(corrected, tag, case_of(lemma), sureness=2), analyses, analyser)[
        0
    ].lemma


def inherited_licence(licence: str, parent: Card) -> str:
    if not licence or parent.licence in licence:
        return licence or parent.licence
    return f"{licence}; and, as it is derived from {parent.name}, {parent.licence}"


def inherited_sources(sources: list[Source], parent: Card) -> list[Source]:
    """The parent's sources, less those that the job lists again with their credit."""
    credits = {source.name: source.credit for source in sources}
    return [old for old in parent.sources if old.name not in credits or old.credit not in credits[old.name]]


def comparison(title: str, before: dict[str, float], after: dict[str, float]) -> str:
    rows = [f"  {name:<14}{before[name]:7.2f}{after[name]:8.2f}" for name in after]
    return "\n".join([f"Percent right on {title}, with gold segments:", f"{'before':>23}{'after':>8}", *rows])
