"""A Hugging Face model's tokenizer and weights, with the vocabulary cut to the text at hand."""

import json
from collections import Counter
from dataclasses import dataclass
from typing import Any

import torch
from tokenizers import Tokenizer
from transformers import AutoConfig, AutoTokenizer
from transformers.utils import logging

from annotator.errors import UserError
from annotator.model.card import PretrainedShape
from annotator.model.network.pretrained import encoder_class
from annotator.training.job import PretrainedEncoder


@dataclass
class Pretrained:
    tokenizer: Tokenizer
    model: Any
    """Its input embeddings follow `tokenizer`."""
    shape: PretrainedShape

    def weights(self) -> dict[str, torch.Tensor]:
        return {
            name: item for name, item in self.model.state_dict().items() if not name.startswith("pooler.")
        }

    def reduced_embeddings(self, width: int) -> torch.Tensor:
        """The subwords' embeddings projected on their `width` principal components."""
        table = self.model.get_input_embeddings().weight.data[: self.tokenizer.get_vocab_size()]
        table = table - table.mean(0)
        _, components = torch.linalg.eigh(table.T @ table)
        reduced = table @ components.flip(1)[:, :width]
        return torch.nn.functional.pad(reduced / reduced.std(), (0, width - reduced.shape[1]))


def load_pretrained(encoder: PretrainedEncoder, forms: Counter[str]) -> Pretrained:
    name, n_subwords, window = encoder.name, encoder.n_subwords, encoder.window
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        wrapper = AutoTokenizer.from_pretrained(name)
        config = AutoConfig.from_pretrained(name, **encoder.config)
        model = encoder_class(config).from_pretrained(name, config=config, dtype=torch.float32)
    except (OSError, ValueError) as error:
        raise UserError(f"cannot load the encoder {name}: {str(error).splitlines()[0]}") from error
    if not hasattr(wrapper, "backend_tokenizer"):
        raise UserError(f"the encoder {name} has no tokenizer that the tokenizers library can run")
    tokenizer = Tokenizer.from_str(wrapper.backend_tokenizer.to_str())
    tokenizer.no_padding()
    tokenizer.no_truncation()
    probe = tokenizer.encode("a")
    text_places = [place for place, special in enumerate(probe.special_tokens_mask) if not special]
    before, after, padding = (
        probe.ids[: text_places[0]],
        probe.ids[text_places[-1] + 1 :],
        wrapper.pad_token_id or 0,
    )

    if n_subwords and n_subwords < tokenizer.get_vocab_size():
        tokenizer, kept = _cut(tokenizer, forms, n_subwords, name)
        embedding = model.get_input_embeddings()
        embedding.weight = torch.nn.Parameter(embedding.weight.data[kept])
        model.config.vocab_size = len(kept)
        before, after, padding = (
            list(map(kept.index, before)),
            list(map(kept.index, after)),
            kept.index(padding),
        )

    # RoBERTa's family counts positions from two, so two of them are never available.
    limit = getattr(config, "max_position_embeddings", 514) - 2
    if window and window > limit:
        raise UserError(f"the encoder {name} has a window of at most {limit} subwords")
    settings = {
        key: value for key, value in json.loads(model.config.to_json_string()).items() if key[0] != "_"
    }
    shape = PretrainedShape(
        config=settings, window=window or min(limit, 512), before=before, after=after, padding=padding
    )
    return Pretrained(tokenizer, model, shape)


def _cut(tokenizer: Tokenizer, forms: Counter[str], size: int, name: str) -> tuple[Tokenizer, list[int]]:
    """Keeps the commonest subwords, and the single characters that spell Latin, Greek and Cyrillic."""
    content = json.loads(tokenizer.to_str())
    if content["model"]["type"] != "Unigram":
        raise UserError(f"n_subwords needs a Unigram tokenizer, and {name} has {content['model']['type']}")
    pieces = content["model"]["vocab"]
    counts: Counter[int] = Counter()
    for form, count in forms.items():
        for subword in tokenizer.encode(form, add_special_tokens=False).ids:
            counts[subword] += count
    special = {token["id"] for token in content["added_tokens"]}
    letters = {
        index
        for index, (piece, _) in enumerate(pieces)
        if len(piece) == 1 and (piece < "\u0460" or "\u2000" <= piece < "\u2300" or piece == "▁")
    }
    common = [
        subword for subword, _ in counts.most_common() if subword not in special and subword not in letters
    ]
    kept = sorted(special | letters | set(common[: max(0, size - len(special | letters))]))
    content["model"]["vocab"] = [[pieces[index][0], round(pieces[index][1], 3)] for index in kept]
    content["model"]["unk_id"] = kept.index(content["model"]["unk_id"])
    for token in content["added_tokens"]:
        token["id"] = kept.index(token["id"])
    content["post_processor"] = None
    return Tokenizer.from_str(json.dumps(content)), kept
