"""Temperature scaling, so that the confidences of tags and heads are probabilities on unseen text."""

from collections.abc import Iterable

import torch
from torch.nn import functional

from annotator.training.data.examples import ExampleBatch
from annotator.training.fitting.objective import Objective

# The layers whose scale is the scale of each output's logits.
_LAST_LAYERS = {"tag": ("heads.tag.output", "heads.tag.bonus"), "arcs": ("heads.arcs.query",)}
_TEMPERATURES = torch.linspace(0.6, 4, 35).tolist()


@torch.no_grad()
def fit_temperatures(objective: Objective, batches: Iterable[ExampleBatch]) -> dict[str, float]:
    """For each of the two outputs, the divisor of its logits that makes the dev data likeliest."""
    objective.eval()
    losses: dict[str, torch.Tensor] = {}
    for batch in batches:
        for name, logits, targets, _ in objective.scores(batch):
            if name in _LAST_LAYERS:
                exact = (targets >= 0) & (targets < logits.shape[1])
                logits, targets = logits[exact], targets[exact]
                each = [
                    functional.cross_entropy(logits / value, targets, reduction="sum")
                    for value in _TEMPERATURES
                ]
                losses[name] = torch.stack(each) + losses.get(name, 0)
    return {name: _TEMPERATURES[int(total.argmin())] for name, total in losses.items()}


@torch.no_grad()
def apply_temperatures(network: torch.nn.Module, temperatures: dict[str, float]) -> None:
    """Folds them into the weights. No label and no tree changes."""
    for name, temperature in temperatures.items():
        for layer in _LAST_LAYERS[name]:
            for parameter in network.get_submodule(layer).parameters():
                parameter.div_(temperature)
