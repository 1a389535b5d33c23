"""The training job file."""

import re
from pathlib import Path
from string import Template
from typing import Annotated, Any, Literal

from pydantic import Field, model_validator

from annotator import DEFAULT_MODEL
from annotator.errors import UserError
from annotator.layers import Layer
from annotator.model.card import SmallShape
from annotator.plumbing.settings import Settings, find_rules, read_yaml, validate
from annotator.treebanks.files import stored_in
from annotator.treebanks.formats import FORMATS
from annotator.treebanks.rules import SHIPPED

Typing = Literal["capitals", "lower_case", "no_diacritics"]


class Hardest(Settings):
    """The sentences of a text that a quick model is least sure of."""

    n_segments: int = Field(gt=0)
    model: str = DEFAULT_MODEL


class CorpusSettings(Settings):
    """A source of labelled sentences: a gold file, raw text with a teacher, or a gold file with a teacher."""

    name: str
    credit: str = ""
    """Who labelled it, and its licence. It goes into the model's card."""
    train: Path | None = None
    """A treebank: a file, a folder, an archive, or a folder inside an archive."""
    dev: Path | None = None
    held_out: int = Field(default=0, ge=0)
    """This many sentences of `train`, evenly spread, join the dev data and are not learnt from."""
    test: Path | None = None
    """Never learnt from or scored. Its sentences, like those of `dev`, are left out of every `train`."""
    format: Literal[tuple(FORMATS)] | None = None  # type: ignore[valid-type]
    """By default the files' names tell."""
    rules: str | None = None
    """Head rules for constituency trees: `tiger`, `alpino`, `skladnica` or a file."""
    heads: Literal["first", "middle", "shallowest", "commonest"] | None = None
    """A heuristic that chooses every head, for constituency trees with none."""
    ud_train: Path | None = None
    """The very sentences of `train`, with Universal Dependencies trees."""
    ud_dev: Path | None = None
    text: list[Path] = Field(default_factory=list)
    """Raw text in place of `train`, in any input format, for the teacher to label."""
    teacher: str | None = None
    """A model that labels `text`, or supplies the layers that `train` lacks."""
    teacher_layers: list[Layer] | None = None
    """The layers to take from the teacher. By default, all that it has."""
    max_characters: int | None = Field(default=None, gt=0)
    """Takes an even sample of this size from `text`."""
    hardest: Hardest | None = None
    """The teacher labels only these, of `text` or of its sample."""
    copies: dict[Typing, Annotated[float, Field(gt=0, le=1)]] = Field(default_factory=dict)
    """For each other way of typing, the share of the sentences of `text` that are also learnt that way."""
    layers: list[Layer] | None = None
    """The gold layers to learn from. By default, all that the corpus has."""
    scheme: Literal["pdb", "ud"] | None = None
    """The layer that HEAD and DEPREL hold. By default the relations decide."""
    tagset: Literal["current", "old"] = "current"
    """`old` is NKJP's tagset, which is mapped to the current one."""
    derive_spines: bool = False
    """Derive spines by the rules for Polish from the PDB-scheme trees."""
    relations: dict[str, re.Pattern[str]] = Field(default_factory=dict)
    """Maps a relation of this corpus to a regular expression for those of the model that it may stand for."""
    doubtful_arcs: re.Pattern[str] | None = None
    """Where this matches a token's `TAG RELATION`, its PDB-scheme arc and its head's are left out."""
    own_conventions: list[Layer] = Field(default_factory=list)
    """Layers in other conventions than the model's. They train an adapter that is dropped afterwards."""
    repeat: float = Field(default=1.0, gt=0)
    """Passes over the corpus in an epoch. It may be a fraction."""
    nameless_share: float = Field(default=1.0, gt=0, le=1)
    """The chance that a pass takes a sentence with no entity, no digit and at most one capital."""

    @model_validator(mode="after")
    def _has_one_source(self) -> "CorpusSettings":
        if bool(self.train) == bool(self.text):
            raise ValueError("give either train or text")
        if self.text and self.held_out:
            raise ValueError("held_out needs train")
        if (self.copies or self.hardest) and not self.text:
            raise ValueError(f"{'copies' if self.copies else 'hardest'} needs text")
        if self.text and not self.teacher:
            raise ValueError("text needs a teacher")
        return self

    def files(self) -> list[Path]:
        """What it is read from. Raises UserError for a treebank that does not exist."""
        treebanks = (self.train, self.dev, self.test, self.ud_train, self.ud_dev)
        rules = [find_rules(self.rules, SHIPPED)] if self.rules else []
        return [*(stored_in(path) for path in treebanks if path), *rules, *self.text]


class SmallSettings(Settings):
    """The small encoder, trained from nothing."""

    kind: Literal["small"] = "small"
    width: int = Field(default=256, gt=0)
    n_layers: int = Field(default=5, gt=0)
    n_heads: int = Field(default=6, gt=0)
    head_width: int = Field(default=32, gt=0)
    inner_width: int = Field(default=384, gt=0)
    word_width: int = Field(default=128, gt=0)
    subword_width: int = Field(default=96, gt=0)
    subwords_from: str | None = None
    """A Hugging Face model whose tokenizer and embeddings give the subword view its start."""
    n_subwords: int | None = Field(default=None, gt=0)
    """Cuts that vocabulary to the subwords commonest in the job's text."""
    n_features: int = Field(default=40_000, gt=1)
    """The most words, lemmas and affixes with a vector of their own."""

    @property
    def shape(self) -> SmallShape:
        return SmallShape(**self.model_dump(exclude={"subwords_from", "n_subwords", "n_features"}))


class AdapterSettings(Settings):
    """Low-rank adapters on every matrix. The encoder stays frozen, and the model holds no copy of it."""

    rank: int = Field(default=32, gt=0)
    n_layers: int | None = Field(default=None, gt=0)
    """Adapts only this many of the top layers, which trains faster."""


class PretrainedSettings(Settings):
    """A Hugging Face encoder, fine-tuned."""

    kind: Literal["pretrained"]
    name: str
    """Its name on the hub, or its folder."""
    revision: str | None = None
    """A commit on the hub. By default the latest."""
    adapters: AdapterSettings | None = None
    n_subwords: int | None = Field(default=None, gt=0)
    """Cuts the vocabulary to the subwords commonest in the job's text. Needs a Unigram tokenizer."""
    config: dict[str, Any] = Field(default_factory=dict)
    """Changes to its `transformers` configuration, such as dropout rates."""
    window: int | None = Field(default=None, ge=8)
    """Subwords seen at once. By default the encoder's own limit, or 512 if that is less."""


class TrainingJob(Settings):
    """What `annotator train` reads. `${name}` in any value stands for an entry of `parameters`."""

    parameters: dict[str, str] = Field(default_factory=dict)
    """Defaults, which `--set name=value` overrides."""
    name: str
    description: str = ""
    licence: str = ""
    output: Path
    """The model folder. Checkpoints go beside it, in a folder whose name ends in `.training`."""
    corpora_from: Path | None = None
    """Another job, relative to this file, whose corpora come first. Entries here amend them by name."""
    corpora: list[CorpusSettings] = Field(min_length=1)
    layers: list[Layer] | None = None
    """By default, all that the corpora have."""
    weights: dict[Layer, Annotated[float, Field(gt=0)]] = Field(default_factory=dict)
    """A factor on each layer's loss. The default is 1."""
    dictionary: bool = True
    """Whether to use Morfeusz. Turn it off for languages other than Polish."""
    encoder: Annotated[SmallSettings | PretrainedSettings, Field(discriminator="kind")] = SmallSettings()
    start_from: str | None = None
    """A model to fine-tune. Its encoder, dictionary and head width replace this job's."""
    teach_lemmas: bool = True
    """With `start_from`, gold lemmas may stand against the dictionary's. Turn it off for a noisy corpus."""
    raw_text: list[Path] = Field(default_factory=list)
    """Unlabelled text, from which come the subword vocabulary and the small encoder's first word vectors."""
    raw_text_credit: str = ""
    head_width: int = Field(default=128, ge=8)
    min_rule_count: int = Field(default=3, ge=1)
    """Rarer lemma rules are left to the dictionary."""
    precision: Literal["int8", "float32"] = "int8"
    seed: int = Field(default=0, ge=0)
    epochs: int = Field(default=20, gt=0)
    patience: int = Field(default=4, gt=0)
    """Training stops after this many epochs with no gain in mean dev accuracy."""
    batch_size: int = Field(default=1500, gt=0)
    """Positions in a step: pieces for the small encoder, subwords for a pretrained one."""
    learning_rate: float = Field(default=2e-3, gt=0)
    pretrained_learning_rate: float = Field(default=5e-5, gt=0)
    """For the weights of a pretrained encoder."""
    adapter_learning_rate: float = Field(default=7e-4, gt=0)
    optimiser: Literal["muon", "adamw"] = "muon"
    """For the small encoder's matrices."""
    head_replays: int = Field(default=0, ge=0)
    """After each step the heads alone take this many more, on the encoder's states for recent batches."""
    decay_share: float = Field(default=0.5, gt=0, le=1)
    """The last part of training, in which the learning rate falls to nothing."""
    dropout: float = Field(default=0.15, ge=0, lt=1)
    device: str = "auto"
    """`cpu`, `cuda`, `cuda:N`, or `auto` for a GPU if there is one."""
    threads: int | None = Field(default=None, gt=0)


class _Parameters(Template):
    """Only `${name}` is special, as `$` alone may end a regular expression."""

    pattern = r"\$\{(?P<braced>\w+)\}|(?!)(?P<named>)(?P<escaped>)(?P<invalid>)"  # type: ignore[assignment]


def read_job(path: Path, overrides: dict[str, str]) -> TrainingJob:
    """The job in a file. An override replaces a parameter or, failing that, a top-level setting."""
    content = read_yaml(path)
    declared = content.get("parameters") or {}
    if not isinstance(declared, dict):
        raise UserError(f"{path}: parameters must be 'name: value' lines")
    parameters = {str(name): overrides.get(name, str(value)) for name, value in declared.items()}
    content |= {name: value for name, value in overrides.items() if name not in parameters}
    if content.get("corpora_from"):
        content["corpora"] = _corpora(path, content, set())

    def fill(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: fill(item) for key, item in value.items()}
        if isinstance(value, list):
            return [fill(item) for item in value]
        try:
            return _Parameters(value).substitute(parameters) if isinstance(value, str) else value
        except KeyError as error:
            raise UserError(f"{path}: ${{{error.args[0]}}} is not among the parameters") from error

    job = validate(TrainingJob, fill(content) | {"parameters": parameters}, path)
    for file in [*job.raw_text, *(file for corpus in job.corpora for file in corpus.files())]:
        if not file.exists():
            raise UserError(f"{path}: {file} does not exist")
    return job


def _corpora(path: Path, content: dict[str, Any], seen: set[Path]) -> list[dict[str, Any]]:
    """A job's corpora as written, laid over those that it takes from another job."""
    own = content.get("corpora") or []
    if not isinstance(own, list) or not all(isinstance(item, dict) and "name" in item for item in own):
        raise UserError(f"{path}: corpora must be a list, each with a name")
    if not content.get("corpora_from"):
        return own
    other = path.parent / str(content["corpora_from"])
    if other.resolve() in seen:
        raise UserError(f"{path}: corpora_from goes round in a circle")
    taken = _corpora(other, read_yaml(other), seen | {other.resolve()})
    for item in own:
        if twin := next((corpus for corpus in taken if corpus["name"] == item["name"]), None):
            twin |= item
        else:
            taken.append(item)
    return taken
