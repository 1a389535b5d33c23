"""Any Hugging Face encoder, whole or as adapters on frozen weights."""

from contextlib import nullcontext
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoConfig, AutoModel, AutoModelForTextEncoding, PreTrainedModel
from transformers.utils import logging

from annotator.model import base_encoder
from annotator.model.card import PretrainedShape
from annotator.model.vocabulary import Vocabulary

logging.set_verbosity_error()
logging.disable_progress_bar()


def encoder_class(config: object) -> type[AutoModel]:
    """The class that leaves out the decoder of a model such as T5."""
    return AutoModelForTextEncoding if type(config) in AutoModelForTextEncoding._model_mapping else AutoModel


def keep_subwords(transformer: Any, rows: list[int]) -> None:
    embedding = transformer.get_input_embeddings()
    embedding.weight = nn.Parameter(embedding.weight.data[rows])


class _SharedDropout(nn.Dropout):
    """One mask for all of a batch's sentences. On a CPU, a mask for each takes a tenth of a training step."""

    def forward(self, states: Tensor) -> Tensor:
        if not self.training or not self.p:
            return states
        return states * functional.dropout(torch.ones_like(states[:1]), self.p)


class PretrainedEncoder(nn.Module):
    """The dictionary's flags are added to the subwords' embeddings, and again to the final states.

    Where only the top layers have adapters, the flags enter there, so that no gradient is needed below.
    """

    def __init__(self, shape: PretrainedShape, vocabulary: Vocabulary, n_flags: int) -> None:
        super().__init__()
        config = AutoConfig.for_model(**shape.config)
        if shape.adapters:
            place = base_encoder.fetch(shape.adapters.base)
            is_safetensors = any("safetensors" in name for name in shape.adapters.base.files)
            self.transformer = encoder_class(config).from_pretrained(
                place, config=config, dtype=torch.float32, use_safetensors=is_safetensors
            )
            if vocabulary.subword_rows:
                keep_subwords(self.transformer, vocabulary.subword_rows)
        else:
            self.transformer = encoder_class(config).from_config(config, dtype=torch.float32)
        if hasattr(self.transformer, "pooler"):
            self.transformer.pooler = None
        for name, module in list(self.transformer.named_modules()):
            if type(module) is nn.Dropout:
                self.transformer.set_submodule(name, _SharedDropout(module.p))
        self.width: int = config.hidden_size
        self._adapted_layers: list[nn.Module] = []
        if shape.adapters:
            from annotator.model.network.adapters import add_adapters, top_layers  # peft is slow to import

            add_adapters(self.transformer, shape.adapters.rank, shape.adapters.n_layers)
            if shape.adapters.n_layers:
                self._adapted_layers = top_layers(self.transformer, shape.adapters.n_layers)
        embedding_width = self.transformer.get_input_embeddings().embedding_dim
        self.dictionary_input = nn.Linear(
            n_flags, self.width if self._adapted_layers else embedding_width, bias=False
        )
        self.dictionary_output = nn.Linear(n_flags, self.width, bias=False)
        self.norm = nn.LayerNorm(self.width)
        nn.init.zeros_(self.dictionary_input.weight)
        nn.init.zeros_(self.dictionary_output.weight)

    def use_plain_attention(self) -> None:
        """On a CPU the fused kernel trains a quarter slower, and T5 cannot be exported with it."""
        for module in self.transformer.modules():
            if isinstance(module, PreTrainedModel):  # T5's stack has a configuration of its own.
                module.set_attn_implementation("eager")

    def forward(self, inputs: dict[str, Tensor]) -> Tensor:
        """States [sentence, position, width]."""
        flags = inputs["flags"].float()
        # The added last row is for special subwords.
        hints = functional.pad(self.dictionary_input(flags).flatten(0, 1), (0, 0, 0, 1))
        # Autocast would take an encoder that is wholly in bfloat16 back to float32 at each norm.
        is_narrow = self.transformer.dtype == torch.bfloat16
        with torch.autocast(hints.device.type, enabled=False) if is_narrow else nullcontext():
            states = self._transform(inputs, hints[inputs["subword_piece"]]).flatten(0, 1).float()
        read = states[inputs["piece_subword"]]
        if "piece_last_subword" in inputs:  # It holds the ending, which frozen layers would not pass on.
            read = read + states[inputs["piece_last_subword"]]
        return self.norm(read) + self.dictionary_output(flags)

    def _transform(self, inputs: dict[str, Tensor], hints: Tensor) -> Tensor:
        """The hints are scaled down to suit what they are added to: pretrained embeddings are small."""
        embedded = self.transformer.get_input_embeddings()(inputs["subwords"])
        mask = inputs["subword_mask"].long()
        if not self._adapted_layers:
            return self.transformer(inputs_embeds=embedded + 0.02 * hints, attention_mask=mask)[0]
        with self._adapted_layers[0].register_forward_pre_hook(
            lambda _, arguments: (arguments[0] + 0.2 * hints, *arguments[1:])
        ):
            return self.transformer(inputs_embeds=embedded, attention_mask=mask)[0]
