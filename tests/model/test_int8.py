import numpy as np
import pytest
import torch

from annotator.kernels.products import Matrix, fits
from annotator.model.network.int8 import Int8Linear

pytestmark = pytest.mark.skipif(not fits(32, 128), reason="needs AVX2")


def product(inputs, weights, centre=None):
    outputs = np.empty((len(inputs), len(weights)), np.float32)
    centre = np.zeros(weights.shape[1]) if centre is None else centre
    Matrix(weights, np.zeros(len(weights)), centre).multiply(inputs, outputs)
    return outputs


def error(found, exact):
    return np.linalg.norm(found - exact) / np.linalg.norm(exact)


def normal(*shape):
    return np.random.default_rng(shape).standard_normal(shape, np.float32)


@pytest.mark.parametrize("n_rows", [1, 4, 5, 161, 333])
def test_it_is_close_to_floats_and_each_row_stands_alone(n_rows):
    inputs, weights = normal(n_rows, 384), normal(64, 384)
    outputs = product(inputs, weights)
    assert error(outputs, inputs @ weights.T) < 0.035
    assert (product(inputs[-1:], weights) == outputs[-1]).all()


def test_no_sum_overflows_when_an_input_is_parallel_to_the_weights():
    weights = np.concatenate([normal(30, 128), np.ones((1, 128)), np.eye(1, 128)]).astype(np.float32)
    for inputs in (weights * 1e6, weights * -1e-6):
        np.testing.assert_allclose(product(inputs, weights).diagonal(), (inputs * weights).sum(1), rtol=0.07)


def test_an_input_that_is_always_large_costs_nothing():
    inputs, weights, centre = normal(50, 128), normal(32, 128), 100 * np.eye(1, 128, dtype=np.float32)[0]
    assert error(product(inputs + centre, weights, centre) - centre @ weights.T, inputs @ weights.T) < 0.035


def test_zeros_stay_and_nan_shows():
    inputs = np.zeros((2, 128), np.float32)
    inputs[1, 7] = np.nan
    zeros, nans = product(inputs, normal(32, 128))
    assert not zeros.any() and np.isnan(nans).all()


def test_wrong_shapes_are_refused():
    with pytest.raises(ValueError, match="shape"):
        product(normal(2, 100), normal(32, 100))
    with pytest.raises(ValueError, match="shape"):
        product(normal(2, 256), normal(32, 128))


def test_the_layer_passes_gradients_like_the_one_it_replaces():
    linear = torch.nn.Linear(128, 256).requires_grad_(False)
    results = []
    for layer in (Int8Linear(linear, torch.zeros(128), for_training=True), linear):
        inputs = torch.from_numpy(normal(3, 7, 128)).requires_grad_()
        outputs = layer(inputs)
        outputs.backward(torch.from_numpy(normal(3, 7, 256)))
        results.append((outputs.detach().numpy(), inputs.grad.numpy()))
    assert max(map(error, *results)) < 0.035
