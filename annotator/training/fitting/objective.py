"""The loss and the accuracy of a batch, over whichever outputs each sentence has gold values for."""

from collections.abc import Iterator

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import parametrize

from annotator.layers import FEATURE_PREFIX, LAYERS, Layer, layer_of
from annotator.model.network.heads import Hidden, TagAwareClassifier, Tagger
from annotator.model.network.network import ARC_LAYERS, TAG_AWARE, Network
from annotator.model.network.parts import MASKED
from annotator.training.data.examples import MASK, ExampleBatch, Numberer
from annotator.training.data.rivals import RIVAL, SHARE, WHOLE

_ARCS_OF = {head: arcs for arcs, heads in ARC_LAYERS.items() for head in heads}


class Objective(nn.Module):
    """Wraps a network with the parameters that only training needs. `finish` takes them off again."""

    def __init__(
        self,
        network: Network,
        numberers: dict[str, Numberer],
        weights: dict[Layer, float],
        n_conventions: int,
    ) -> None:
        super().__init__()
        self.network = network
        self.weights = weights
        self._choices = {name: torch.tensor(item.choices) for name, item in numberers.items() if item.choices}
        for module in list(network.modules()):
            if isinstance(module, Hidden):
                module.learn_conventions(n_conventions)
            elif isinstance(module, Tagger):
                _share_parts(module.output, numberers["tag"].inventory)
            elif isinstance(module, TagAwareClassifier) and "tag" in numberers:
                _share_parts(module.tags, [*numberers["tag"].inventory, ""])

    def finish(self) -> Network:
        for module in list(self.network.modules()):
            if isinstance(module, Hidden):
                module.conventions = None
            elif parametrize.is_parametrized(module):
                parametrize.remove_parametrizations(module, "weight")
        return self.network.cpu().eval()

    def encode(self, batch: ExampleBatch) -> Tensor:
        return self.network.encoder(batch.inputs)

    def loss(self, batch: ExampleBatch, encoded: Tensor) -> Tensor:
        """The weighted sum over the batch's gold values."""
        total = torch.zeros((), device=encoded.device)
        for name, logits, targets, rows in self.scores(batch, encoded):
            is_exact = targets < logits.shape[1]
            losses = functional.cross_entropy(
                logits, torch.where(is_exact, targets, MASK), ignore_index=MASK, reduction="sum"
            )
            if name in self._choices and not is_exact.all():
                # A partial label asks only that its members together be likely.
                open_logits = logits[~is_exact]
                members = self._members(name, targets[~is_exact] - logits.shape[1])
                losses += (
                    open_logits.logsumexp(1) - open_logits.masked_fill(~members, MASKED).logsumexp(1)
                ).sum()
            if name + RIVAL in batch.targets:
                # A rival's share of the target moves from the label to it.
                rivals, shares = (batch.targets[name + part][rows].flatten() for part in (RIVAL, SHARE))
                pairs = logits.gather(1, torch.stack([targets, rivals], 1).clamp(0, logits.shape[1] - 1))
                losses += (shares.clamp(min=0) / WHOLE * (pairs[:, 0] - pairs[:, 1])).sum()
            total = total + self.weights.get(layer_of(name), 1.0) * losses
        return total

    def hits(self, batch: ExampleBatch) -> Iterator[tuple[str, Tensor]]:
        """For each output, whether each gold value was predicted. The features count as one output."""
        features = []
        for name, logits, targets, _ in self.scores(batch):
            chosen = logits.argmax(1)
            is_right = chosen == targets
            if name in self._choices:
                members = self._members(name, (targets - logits.shape[1]).clamp(min=0))
                is_right |= (targets >= logits.shape[1]) & members.gather(1, chosen[:, None])[:, 0]
            if name.startswith(FEATURE_PREFIX):
                features.append(torch.stack([is_right | (targets == MASK), targets == MASK]))
            else:
                yield name, is_right[targets != MASK]
        if features:
            all_right, all_masked = torch.stack(features).all(0)
            yield "feats", all_right[~all_masked]

    def scores(
        self, batch: ExampleBatch, encoded: Tensor | None = None
    ) -> Iterator[tuple[str, Tensor, Tensor, Tensor]]:
        """Each output's logits [piece, label] and targets [piece], and the sentences with gold for it."""
        inputs, targets, conventions = batch.inputs, batch.targets, batch.conventions
        states = self.network.dropout(self.encode(batch) if encoded is None else encoded)
        tags = torch.zeros_like(inputs["segment"])
        for name, head in self.network.heads.items():  # The tagger comes first.
            outputs = [output for output in _outputs(name, head) if output in targets]
            if not outputs:
                continue
            rows = torch.stack([targets[output] != MASK for output in outputs]).any(0).any(1).nonzero()[:, 0]
            if name == "tag":
                tags += self.network.n_tags
            if not len(rows):
                continue
            arguments = [states[rows], conventions[rows, LAYERS.index(layer_of(outputs[0]))]]
            if name == "tag":
                logits = {name: head(*arguments, inputs["candidates"][rows], inputs["offers"][rows])}
                tags[rows] = self._given_tags(logits[name], targets[name][rows])
            elif name in ARC_LAYERS:
                logits = {name: head(*arguments, ((inputs["segment"] != 0) & inputs["mask"])[rows])}
            elif name in _ARCS_OF:
                logits = head(*arguments, targets[_ARCS_OF[name]][rows].clamp(min=0))
            else:
                logits = head(*arguments, *([tags[rows]] if name in TAG_AWARE else []))
            for output in outputs:
                yield output, logits[output].flatten(0, 1), targets[output][rows].flatten(), rows

    def _given_tags(self, logits: Tensor, targets: Tensor) -> Tensor:
        """The tags that later heads see: gold in training where it is exact, otherwise the predicted ones."""
        is_exact = (targets >= 0) & (targets < logits.shape[-1]) & self.training
        return torch.where(is_exact, targets, logits.argmax(-1))

    def _members(self, name: str, choices: Tensor) -> Tensor:
        return self._choices[name].to(choices.device)[choices]


def _outputs(name: str, head: nn.Module) -> list[str]:
    return list(getattr(getattr(head, "classifier", head), "sizes", [name]))


class _TagParts(nn.Module):
    """Adds to each tag's vector those of its parts, so that a rare tag learns from its relatives."""

    incidence: Tensor

    def __init__(self, tags: list[str], width: int) -> None:
        super().__init__()
        split = [set(tag.split(":")) for tag in tags]
        parts = sorted(set().union(*split))
        self.register_buffer(
            "incidence", torch.tensor([[float(part in own) for part in parts] for own in split])
        )
        self.vectors = nn.Parameter(torch.zeros(len(parts), width))

    def forward(self, weight: Tensor) -> Tensor:
        return weight + self.incidence @ self.vectors


def _share_parts(layer: nn.Linear | nn.Embedding, tags: list[str]) -> None:
    parametrize.register_parametrization(layer, "weight", _TagParts(tags, layer.weight.shape[1]))
