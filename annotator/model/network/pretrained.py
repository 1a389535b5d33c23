"""Any Hugging Face encoder, read at each piece's first subword."""

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoConfig, AutoModel, AutoModelForTextEncoding, PreTrainedModel

from annotator.model.card import PretrainedShape


def encoder_class(config: object) -> type[AutoModel]:
    """The class that leaves out the decoder of a model such as T5."""
    return AutoModelForTextEncoding if type(config) in AutoModelForTextEncoding._model_mapping else AutoModel


class _SharedDropout(nn.Dropout):
    """One mask for all of a batch's sentences. On a CPU, a mask for each takes a tenth of a training step."""

    def forward(self, states: Tensor) -> Tensor:
        if not self.training or not self.p:
            return states
        return states * functional.dropout(torch.ones_like(states[:1]), self.p)


class PretrainedEncoder(nn.Module):
    """The dictionary's flags are added to the subwords' embeddings, and again to the final states."""

    def __init__(self, shape: PretrainedShape, n_flags: int) -> None:
        super().__init__()
        config = AutoConfig.for_model(**shape.config)
        self.transformer = encoder_class(config).from_config(config, dtype=torch.float32)
        if hasattr(self.transformer, "pooler"):
            self.transformer.pooler = None
        for name, module in list(self.transformer.named_modules()):
            if type(module) is nn.Dropout:
                self.transformer.set_submodule(name, _SharedDropout(module.p))
        self.width: int = config.hidden_size
        self.dictionary_input = nn.Linear(
            n_flags, self.transformer.get_input_embeddings().embedding_dim, bias=False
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
        # Scaled down, as pretrained embeddings are small. The added last row is for special subwords.
        hints = functional.pad(0.02 * self.dictionary_input(flags).flatten(0, 1), (0, 0, 0, 1))
        embedded = (
            self.transformer.get_input_embeddings()(inputs["subwords"]) + hints[inputs["subword_piece"]]
        )
        states = self.transformer(inputs_embeds=embedded, attention_mask=inputs["subword_mask"].long())[0]
        return self.norm(states.flatten(0, 1)[inputs["piece_subword"]]) + self.dictionary_output(flags)
