"""Reads a model folder's weights into torch."""

from safetensors.torch import load_file
from torch import Tensor

from annotator.model.folder import WEIGHTS, ModelFolder
from annotator.model.network.network import Network


def load_weights(folder: ModelFolder) -> dict[str, Tensor]:
    """The network's state in float32.

    A quantised linear layer `L` is stored as `L.input_scale` (one number, or [input]), `L.matrix`
    [input, output] and `L.scale` [output]. If it keeps a few inputs out of that matrix, `L.outliers` lists
    them and `L.outlier_matrix` has their rows. A quantised embedding is `L.table` and `L.scale` [row, 1].
    """
    stored = load_file(folder.path / WEIGHTS)
    state = {}
    for name, tensor in stored.items():
        layer, _, kind = name.rpartition(".")
        if kind == "matrix":
            state[f"{layer}.weight"] = (tensor * stored[f"{layer}.scale"]).T * stored[f"{layer}.input_scale"]
            if (outliers := stored.get(f"{layer}.outliers")) is not None:
                state[f"{layer}.weight"][:, outliers] = stored[f"{layer}.outlier_matrix"].T
        elif kind == "table":
            state[f"{layer}.weight"] = tensor * stored[f"{layer}.scale"]
        elif f"{layer}.scale" not in stored or kind == "bias":
            state[name] = tensor
    return state


def load_network(folder: ModelFolder) -> Network:
    network = Network(folder.card, folder.vocabulary)
    state = load_weights(folder)
    # A weight that two layers share is stored once, under its first name.
    first_names = {parameter: name for name, parameter in network.named_parameters()}
    for name, parameter in network.named_parameters(remove_duplicate=False):
        state.setdefault(name, state[first_names[parameter]])
    network.load_state_dict(state)
    return network
