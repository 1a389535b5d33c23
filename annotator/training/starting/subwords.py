"""A Hugging Face model's tokenizer and weights, with the vocabulary cut to the text at hand."""

import json
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer
from transformers import AutoConfig, AutoTokenizer
from transformers.utils import cached_file

from annotator.errors import UserError
from annotator.model.card import Adapters, BaseEncoder, PretrainedShape
from annotator.model.folder import checksum
from annotator.model.network.pretrained import encoder_class, keep_subwords
from annotator.training.job import PretrainedSettings


@dataclass
class Pretrained:
    tokenizer: Tokenizer
    model: Any
    """Its input embeddings follow `tokenizer`."""
    shape: PretrainedShape
    rows: list[int]
    """Each subword's row in the original embeddings, if the vocabulary was cut."""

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


def load_pretrained(encoder: PretrainedSettings, forms: Counter[str]) -> Pretrained:
    name, revision, n_subwords, window = encoder.name, encoder.revision, encoder.n_subwords, encoder.window
    try:
        wrapper = AutoTokenizer.from_pretrained(name, revision=revision)
        config = AutoConfig.from_pretrained(name, revision=revision, **encoder.config)
        model = encoder_class(config).from_pretrained(
            name, revision=revision, config=config, dtype=torch.float32
        )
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

    kept: list[int] = []
    if n_subwords and n_subwords < tokenizer.get_vocab_size():
        tokenizer, kept = _cut(tokenizer, forms, n_subwords, name)
        keep_subwords(model, kept)
        if not encoder.adapters:  # With adapters, the original embeddings are loaded and then cut.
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
    if encoder.adapters:
        shape.adapters = Adapters(base=_base_encoder(encoder), **encoder.adapters.model_dump())
    return Pretrained(tokenizer, model, shape, kept)


def _base_encoder(encoder: PretrainedSettings) -> BaseEncoder:
    """Names the weights just loaded. The hub's cache keeps them in a folder named by commit."""
    folder = Path(cached_file(encoder.name, "config.json", revision=encoder.revision)).parent
    files = sorted(folder.glob("model*.safetensors*")) or sorted(folder.glob("pytorch_model*.bin*"))
    is_local = Path(encoder.name).is_dir()
    return BaseEncoder(
        name=str(folder.resolve()) if is_local else encoder.name,
        revision=None if is_local else folder.name,
        files={file.name: checksum(file) for file in files},
        n_bytes=sum(file.stat().st_size for file in files),
    )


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
