"""One encoder with a head for each of a model's layers."""

from typing import TYPE_CHECKING

import torch
from torch import Tensor, nn

from annotator.layers import FEATURE_PREFIX
from annotator.model.card import Card, SmallShape
from annotator.model.network.heads import ArcClassifier, ArcScorer, Classifier, TagAwareClassifier, Tagger
from annotator.model.network.parts import Dropout
from annotator.model.network.small import SmallEncoder
from annotator.model.vocabulary import Vocabulary
from annotator.text.word_cache import FREE

if TYPE_CHECKING:
    from annotator.model.network.pretrained import PretrainedEncoder

Tensors = dict[str, Tensor]

N_ENTITY_CANDIDATES = 6
"""Viterbi chooses among this many of a piece's best entity labels, and O."""
N_HEADS, N_RELATIONS = 2, 2
"""The decoder gets this many of a piece's likeliest heads, and for each this many of its best relations."""

# Each dependency layer's arc scores, and the heads that classify its arcs.
ARC_LAYERS = {"arcs": ("relation", "attachment"), "ud_arcs": ("ud_relation",)}
TAG_AWARE = ("lemma", "universal")


class Network(nn.Module):
    def __init__(self, card: Card, vocabulary: Vocabulary, dropout: float = 0.0) -> None:
        super().__init__()
        n_flags = len(vocabulary.flags) + 2  # and the spacing on both sides
        self.encoder: SmallEncoder | PretrainedEncoder
        if isinstance(card.encoder, SmallShape):
            self.encoder = SmallEncoder(card.encoder, vocabulary, n_flags, dropout)
        else:
            from annotator.model.network import pretrained  # transformers is slow to import

            self.encoder = pretrained.PretrainedEncoder(card.encoder, vocabulary, n_flags)
        self.dropout = Dropout(dropout)
        self.n_tags = len(vocabulary.labels.get("tag", []))
        self.heads = nn.ModuleDict(_heads(vocabulary, self.encoder.width, card.head_width, dropout))

    def forward(self, inputs: Tensors) -> Tensors:
        """The choices for a bucket. Labels are chosen here, so that only ids and arc scores leave a GPU."""
        states = self.dropout(self.encoder(inputs))
        heads = self.heads
        begins = inputs["segment"] != 0
        if "segment" in heads:
            begins = begins & (
                (inputs["segment"] != FREE) | (heads["segment"](states, None)["segment"].argmax(-1) == 1)
            )
        outputs = {"begins": begins}
        logits: Tensors = {}

        tags = torch.zeros_like(inputs["segment"])
        if "tag" in heads:
            probabilities = heads["tag"](states, None, inputs["candidates"], inputs["offers"]).softmax(-1)
            outputs["tag_confidence"], tags = probabilities.max(-1)
            outputs["tag"] = tags
        for name in TAG_AWARE:
            if name in heads:
                logits |= heads[name](states, None, tags)
        for name in ARC_LAYERS:
            if name in heads:
                outputs |= self._dependencies(name, states, begins & inputs["mask"])
        if "spine" in heads:
            logits |= heads["spine"](states, None)
        if "ne" in heads:
            scores = heads["ne"](states, None)["ne"]
            best, ids = scores.topk(min(N_ENTITY_CANDIDATES, scores.shape[-1]), -1)
            # Label 0 is O, which may follow anything, so some path is always valid.
            outputs["ne_scores"] = torch.cat([best, scores[..., :1]], -1)
            outputs["ne_ids"] = torch.cat([ids, torch.zeros_like(ids[..., :1])], -1)

        choices = {name: scores.argmax(-1) for name, scores in logits.items()}
        features = [choices.pop(name) for name in logits if name.startswith(FEATURE_PREFIX)]
        if features:
            outputs["feats"] = torch.stack(features, -1)
        return outputs | choices

    def _dependencies(self, name: str, states: Tensor, is_segment: Tensor) -> Tensors:
        """One layer's arc scores, and what its classifiers say of each piece's likeliest arcs."""
        arcs = self.heads[name](states, None, is_segment)
        likely = _likely_heads(arcs)
        relation, *others = ARC_LAYERS[name]
        logits = self.heads[relation](states, None, likely)[relation]
        scores, ids = logits.topk(min(N_RELATIONS, logits.shape[-1]), -1)
        by_head = {
            name.replace("arcs", "likely_heads"): likely.short(),
            relation: ids.short(),
            f"{relation}_scores": scores.half(),
        }
        for other in others:
            if other in self.heads:
                for output, logits in self.heads[other](states, None, likely).items():
                    by_head[output] = logits.argmax(-1).short()
        return {name: arcs} | {output: values.movedim(0, 2) for output, values in by_head.items()}


def _likely_heads(arcs: Tensor) -> Tensor:
    """[rank, sentence, position]. The root, on the diagonal, needs no relation and is left out."""
    places = torch.arange(arcs.shape[1], device=arcs.device)
    found = [places]
    for _ in range(N_HEADS):  # topk would fail on a sentence of fewer pieces.
        arcs = torch.where(places == found[-1][..., None], -torch.inf, arcs)
        found.append(arcs.argmax(-1))
    return torch.stack(found[1:])


def _heads(vocabulary: Vocabulary, n_inputs: int, width: int, dropout: float) -> dict[str, nn.Module]:
    """A head for each group of outputs that the vocabulary has labels for."""

    def sizes(*outputs: str) -> dict[str, int]:
        return {name: len(vocabulary.labels[name]) for name in outputs if name in vocabulary.labels}

    n_tags = sizes("tag").get("tag", 0)
    narrow = width * 3 // 4
    heads: dict[str, nn.Module] = {}
    if n_tags:
        heads["tag"] = Tagger(n_inputs, width * 3 // 2, n_tags, dropout)
    for name, head_width in [("segment", width // 4), ("spine", narrow), ("ne", width)]:
        if sizes(name):
            heads[name] = Classifier(n_inputs, head_width, sizes(name), dropout)
    for name, outputs in [
        ("lemma", sizes("rule", "case")),
        ("universal", sizes("upos", *vocabulary.feature_outputs)),
    ]:
        if outputs:
            heads[name] = TagAwareClassifier(n_inputs, narrow, outputs, n_tags, dropout)
    for name, (relation, *_) in ARC_LAYERS.items():
        if sizes(relation):
            heads[name] = ArcScorer(n_inputs, width, dropout)
            heads[relation] = ArcClassifier(n_inputs, width, sizes(relation), dropout)
    if sizes("attach_to"):
        heads["attachment"] = ArcClassifier(
            n_inputs, width // 2, sizes("attach_to", "attach_height"), dropout
        )
    return heads
