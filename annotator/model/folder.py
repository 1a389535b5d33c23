"""A model on disk."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import TypeAdapter

from annotator.errors import UserError
from annotator.model.card import FORMAT_VERSION, Card
from annotator.model.vocabulary import Vocabulary
from annotator.text.dictionary import dictionary_id

if TYPE_CHECKING:
    from tokenizers import Tokenizer

SHIPPED = Path(__file__).parent / "shipped"

CARD = "card.json"
VOCABULARY = "vocabulary.json"
WEIGHTS = "weights.safetensors"
GRAPH = "network.onnx"
TOKENIZER = "tokenizer.json"
SPLITTER = "splitter.safetensors"
PROOF = "proof.safetensors"
FILES = (CARD, VOCABULARY, WEIGHTS, GRAPH, TOKENIZER, SPLITTER, PROOF)


@dataclass(frozen=True)
class ModelFolder:
    path: Path
    card: Card

    @classmethod
    def find(cls, model: str | PathLike[str]) -> "ModelFolder":
        """A shipped model by its name, or any model by its path. Its files are checked against the card."""
        shipped = sorted(card.parent.name for card in SHIPPED.glob(f"*/{CARD}"))
        path = SHIPPED / model if model in shipped else Path(model).expanduser().resolve()
        if model == "pl-base" and not (path / CARD).is_file():
            raise UserError(
                "pl-base is no longer shipped: use pl-fast, which is as accurate and faster, or pl-large, "
                "which parses better. The folder of a pl-base that you have kept still loads"
            )
        if not (path / CARD).is_file():
            raise UserError(
                f"unknown model {str(model)!r}: give one of {', '.join(shipped)}, or a folder with a {CARD}"
            )
        folder = cls(path, _read_card(path / CARD))
        for name in FILES[1:]:
            expected = folder.card.files.get(name)
            if name in (VOCABULARY, WEIGHTS) or (name == GRAPH and not folder.card.adapters) or expected:
                if not (path / name).is_file():
                    raise UserError(f"the model in {path} lacks {name}")
                if checksum(path / name) != expected:
                    raise UserError(f"{path / name} is damaged or belongs to another model: copy it again")
        return folder

    @cached_property
    def hash(self) -> str:
        """Identifies all that decides the annotation. Renaming or describing a model does not change it."""
        deciding = {name: getattr(self.card, name) for name in ("layers", "dictionary", "files")}
        if self.card.adapters:
            deciding["base"] = self.card.adapters.base.files
        return hashlib.sha256(json.dumps(deciding, sort_keys=True).encode()).hexdigest()

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(**json.loads((self.path / VOCABULARY).read_bytes()))

    def load_tokenizer(self) -> "Tokenizer | None":
        from tokenizers import Tokenizer  # The driver imports this module, and needs none.

        return Tokenizer.from_file(str(self.path / TOKENIZER)) if TOKENIZER in self.card.files else None

    @property
    def dictionary_id(self) -> str:
        """The dictionary that annotation would use here, or an empty string."""
        return dictionary_id() if self.card.dictionary else ""


def _read_card(path: Path) -> Card:
    try:
        content = json.loads(path.read_bytes())
        if content["format_version"] > FORMAT_VERSION:
            raise UserError(
                f"{path.parent} has model format {content['format_version']}, and this release reads up to "
                f"{FORMAT_VERSION}: upgrade annotator"
            )
        return TypeAdapter(Card).validate_python(content)
    except (ValueError, TypeError, KeyError) as error:
        raise UserError(f"{path} is not a model card: {error!r}") from error


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
