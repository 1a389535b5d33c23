import torch
from torch import nn

from annotator.training.saving.quantise import QuantisedLinear


def error(layer, linear, states):
    """The median relative error of what the exported operators compute."""
    result = (states * layer.input_scale).round().clamp(
        -128, 127
    ) @ layer.matrix.float() * layer.scale + layer.bias
    if layer.outliers is not None:
        result += states[:, layer.outliers] @ layer.outlier_matrix
    return ((result - linear(states)).norm(dim=1) / linear(states).norm(dim=1)).median()


@torch.no_grad()
def test_a_few_huge_inputs_do_not_drown_the_rest():
    torch.manual_seed(0)
    linear, states = nn.Linear(256, 32), torch.randn(1000, 256)
    plain = QuantisedLinear(linear, states, smooth=True)
    assert plain.outliers is None and error(plain, linear, states) < 0.03
    states[::50, [3, 77]] = 20_000
    split = QuantisedLinear(linear, states, smooth=True)
    assert {3, 77} <= set(split.outliers.tolist()) and error(split, linear, states) < 0.03
