"""Low-rank adapters on a frozen Hugging Face encoder."""

from typing import Any

from peft import LoraConfig, inject_adapter_in_model
from peft.tuners.lora import LoraLayer
from torch import nn

from annotator.errors import UserError


def top_layers(transformer: Any, n_layers: int) -> list[nn.Module]:
    n_all = transformer.config.num_hidden_layers
    stacks = [
        item for item in transformer.modules() if isinstance(item, nn.ModuleList) and len(item) == n_all
    ]
    if not stacks:
        raise UserError("this encoder has no plain stack of layers: leave out the adapters' n_layers")
    if n_layers > n_all:
        raise UserError(f"the adapters' n_layers is {n_layers}, and the encoder has {n_all} layers")
    return list(stacks[0])[-n_layers:]


def add_adapters(transformer: nn.Module, rank: int, n_layers: int | None) -> None:
    """Freezes the encoder, and adapts every matrix of its top layers, or of all."""
    parts = top_layers(transformer, n_layers) if n_layers else [transformer]
    matrices = {module for part in parts for module in part.modules() if type(module) is nn.Linear}
    names = [name for name, module in transformer.named_modules() if module in matrices]
    transformer.requires_grad_(False)
    inject_adapter_in_model(LoraConfig(r=rank, lora_alpha=rank, target_modules=names), transformer)


def merge_adapters(model: nn.Module) -> None:
    """Adds each adapter to its matrix, so that it costs nothing to run."""
    for name in [name for name, module in model.named_modules() if isinstance(module, LoraLayer)]:
        layer: Any = model.get_submodule(name)
        layer.merge()
        model.set_submodule(name, layer.get_base_layer())
