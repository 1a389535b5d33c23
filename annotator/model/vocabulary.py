"""The inventories that give a network's inputs and outputs their numbers."""

from dataclasses import dataclass, field

from annotator.layers import FEATURE_PREFIX

NO_VALUE = "_"


@dataclass
class Vocabulary:
    """The content of `vocabulary.json`."""

    features: list[str]
    """Words, lemmas, affixes and shapes, commonest first. Number 0 stands for all others."""
    flags: list[str]
    """What the dictionary may say of a piece."""
    n_subwords: int = 0
    subword_rows: list[int] = field(default_factory=list)
    """Each subword's row in the embeddings of a base encoder whose vocabulary was cut."""
    labels: dict[str, list[str]] = field(default_factory=dict)
    """Each classifier's labels."""
    taught_lemmas: dict[str, list[str]] = field(default_factory=dict)
    """For a form, the lemmas from fine-tuning that stand against the dictionary if the network gives them."""

    @property
    def feature_outputs(self) -> list[str]:
        return [name for name in self.labels if name.startswith(FEATURE_PREFIX)]
