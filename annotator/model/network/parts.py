"""Small pieces that the encoders and the heads share."""

import torch
from torch import Tensor, nn

MASKED = -1e4
"""Added to the logit of what cannot be chosen."""

_EXACT, _STEP, _FURTHEST = 8, 4, 16
N_DISTANCES = 2 * _FURTHEST + 1


def distances(mask: Tensor) -> Tensor:
    """The class of the signed distance from each position to each other: exact up to 8, then coarser."""
    steps = torch.arange(mask.shape[1], device=mask.device)
    difference = steps[None, :] - steps[:, None]
    size = difference.abs()
    coarse = (_EXACT + (size - _EXACT + _STEP - 1).clamp(min=0) // _STEP).clamp(max=_FURTHEST)
    return torch.minimum(size, coarse) * difference.sign() + _FURTHEST


class Dropout(nn.Module):
    """Dropout whose mask a sentence's positions share.

    On a CPU, drawing a number for every value would take a fifth of a training step.
    """

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate

    def forward(self, states: Tensor) -> Tensor:
        if not self.training or not self.rate:
            return states
        kept = torch.rand(states.shape[0], 1, states.shape[2], device=states.device) >= self.rate
        return states * (kept / (1 - self.rate)).to(states.dtype)
