"""Muon for the small encoder's matrices, and AdamW for everything else.

Muon steps along the nearest orthogonal matrix to the momentum. It needs far fewer steps than Adam to train
a network from nothing, which is what counts on a CPU.
"""

from collections.abc import Callable
from typing import Any, cast

import torch
from torch import Tensor, nn

from annotator.training.job import TrainingJob

WEIGHT_DECAY = 0.05


class Muon(torch.optim.Optimizer):
    """Unlike torch's, it stays in float32 on a processor without bfloat16, where that type is very slow."""

    def __init__(self, parameters: list[nn.Parameter], rate: float, dtype: torch.dtype) -> None:
        super().__init__(parameters, {"lr": rate})
        self.dtype = dtype

    @torch.no_grad()
    def step(self, closure: Callable[[], float] | None = None) -> Any:
        (group,) = self.param_groups
        by_shape: dict[torch.Size, list[Tensor]] = {}
        for parameter in group["params"]:
            by_shape.setdefault(parameter.shape, []).append(parameter)
        for shape, parameters in by_shape.items():  # Together, as a GPU's time goes to starting kernels.
            gradients = torch.stack([cast(Tensor, parameter.grad) for parameter in parameters])
            momenta = self.state[parameters[0]].setdefault("momenta", torch.zeros_like(gradients))
            momenta.lerp_(gradients, 0.05)
            directions = _orthogonalise(gradients.lerp(momenta, 0.95).to(self.dtype)).float()
            torch._foreach_mul_(parameters, 1 - group["lr"] * WEIGHT_DECAY)
            # Scaled to the size of an Adam step, so that one learning rate serves both.
            torch._foreach_add_(parameters, directions.unbind(), alpha=-group["lr"] * 0.2 * max(shape) ** 0.5)


def _orthogonalise(matrices: Tensor) -> Tensor:
    """Newton-Schulz iterations with Muon's coefficients."""
    is_tall = matrices.shape[1] > matrices.shape[2]
    wide = matrices.mT if is_tall else matrices
    wide = wide / (wide.norm(dim=(1, 2), keepdim=True) + 1e-7)
    for _ in range(4):
        gram = wide @ wide.mT
        wide = wide.baddbmm(gram.baddbmm(gram, gram, beta=-4.775, alpha=2.0315), wide, beta=3.4445)
    return wide.mT if is_tall else wide


def make_optimisers(model: nn.Module, job: TrainingJob, dtype: torch.dtype) -> list[torch.optim.Optimizer]:
    matrices = []
    groups: dict[tuple[float, float], list[nn.Parameter]] = {}
    for name, parameter in model.named_parameters():
        if not parameter.requires_grad:
            continue
        is_matrix = parameter.ndim == 2 and name.endswith("weight")
        if ".encoder.layers." in name and is_matrix and job.optimiser == "muon":
            matrices.append(parameter)
            continue
        rate = job.learning_rate
        if ".transformer." in name:
            rate = job.adapter_learning_rate if ".lora_" in name else job.pretrained_learning_rate
        # Decay would wear away the vectors of words that training rarely sees.
        is_embedding = isinstance(model.get_submodule(name.rpartition(".")[0]), nn.Embedding)
        groups.setdefault((rate, WEIGHT_DECAY if is_matrix and not is_embedding else 0.0), []).append(
            parameter
        )
    adam = torch.optim.AdamW(
        [{"params": members, "lr": rate, "weight_decay": decay} for (rate, decay), members in groups.items()],
        betas=(0.9, 0.99),
        eps=1e-7,
        fused=True,
    )
    optimisers: list[torch.optim.Optimizer] = [
        adam,
        *([Muon(matrices, job.learning_rate, dtype)] if matrices else []),
    ]
    for optimiser in optimisers:
        for group in optimiser.param_groups:
            group["peak_lr"] = group["lr"]
    return optimisers


def rate_factor(step: int, progress: float, job: TrainingJob, n_steps: int) -> float:
    """Warm up, hold, then fall to nothing. Until the fall, a resumed job may change its number of epochs."""
    warm_up = (step + 1) / min(200, 1 + n_steps // 10)
    return min(1.0, warm_up, (1 - progress) / job.decay_share)
