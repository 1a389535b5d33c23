"""Reads a model folder's weights into torch."""

from safetensors.torch import load_file
from torch import Tensor, nn

from annotator.errors import UserError
from annotator.model.folder import WEIGHTS, ModelFolder
from annotator.model.network.network import Network


def load_weights(folder: ModelFolder) -> dict[str, Tensor]:
    """The network's state in float32.

    A quantised linear layer `L` is stored as `L.input_scale` (one number, or [input]), `L.matrix`
    [input, output] and `L.scale` [output]. If it keeps a few inputs out of that matrix, `L.outliers` lists
    them and `L.outlier_matrix` has their rows. A quantised embedding, and any matrix of a model with
    adapters, is `L.table` and `L.scale` [row, 1].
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


def learnt_state(model: nn.Module) -> dict[str, Tensor]:
    """The state less any frozen weights."""
    frozen = {name for name, item in model.named_parameters(remove_duplicate=False) if not item.requires_grad}
    return {name: item for name, item in model.state_dict().items() if name not in frozen}


def load_learnt_state(model: nn.Module, state: dict[str, Tensor]) -> None:
    if odd := state.keys() ^ learnt_state(model).keys():
        raise UserError(f"the stored weights do not fit the network, as in {min(odd)}")
    model.load_state_dict(state, strict=False)


def load_network(folder: ModelFolder) -> Network:
    network = Network(folder.card, folder.vocabulary)
    state = load_weights(folder)
    # A weight that two layers share is stored once, under its first name.
    first_names = {parameter: name for name, parameter in network.named_parameters()}
    for name, parameter in network.named_parameters(remove_duplicate=False):
        if parameter.requires_grad:
            state.setdefault(name, state[first_names[parameter]])
    load_learnt_state(network, state)
    return network


def load_merged_network(folder: ModelFolder) -> Network:
    """For annotating: frozen, and with any adapters added into their matrices."""
    network = load_network(folder).eval().requires_grad_(False)
    if folder.card.adapters:
        from annotator.model.network.adapters import merge_adapters  # peft is slow to import

        merge_adapters(network)
    return network
