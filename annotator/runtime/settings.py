"""The settings of an annotation job."""

from pathlib import Path
from typing import Any

from pydantic import Field, field_validator

from annotator import DEFAULT_MODEL
from annotator.inputs import ReadOptions
from annotator.inputs.cells import typed
from annotator.inputs.records import storable
from annotator.plumbing.settings import read_yaml, validate


class AnnotationJob(ReadOptions):
    """A job file for `annotator run`. Each key is also an option, and the option wins."""

    inputs: list[str] = Field(default_factory=list)
    """Files, folders, globs or archives: local paths or s3:// addresses."""
    output: str | None = Field(default=None, min_length=1)
    """The corpus folder: a local path or an s3:// address."""
    model: str = DEFAULT_MODEL
    """The name of a shipped model, or a model folder. A corpus goes on with its own by default."""
    dictionary: str | None = Field(default=None, min_length=1)
    """A file of your own lemmas and tags. The corpus keeps it."""
    metadata: str | None = Field(default=None, min_length=1)
    """A CSV or XLSX table with a row for each file or id. The corpus keeps it."""
    set: dict[str, Any] = Field(default_factory=dict)
    """Metadata for all the documents of these inputs. An empty value takes a field away."""
    workers: int | None = Field(default=None, ge=1)
    """How many shard workers to run. By default, one for each core that no encoder needs."""
    gpus: int | None = Field(default=None, ge=0)
    """How many GPUs to use. By default, all."""
    address: str | None = Field(default=None, min_length=1)
    """A Ray cluster to join: HOST:PORT, or auto on one of its nodes. By default the job starts its own."""
    shard_chars: int = Field(default=600_000, ge=1, le=100_000_000)
    """Characters of text in a new shard. A longer document gets a shard of its own."""

    @field_validator("inputs", mode="before")
    @classmethod
    def _one_or_many(cls, inputs: object) -> object:
        return [inputs] if isinstance(inputs, str) else inputs

    @field_validator("set")
    @classmethod
    def _typed_as_in_a_sheet(cls, fields: dict[str, Any]) -> dict[str, Any]:
        values = {}
        for name, value in fields.items():
            if not name.strip() or isinstance(value, list | dict):
                raise ValueError("give each field a name and one value, as in genre=prasa")
            cell = "" if value is None else storable(str(value)).strip()
            values[storable(name.strip())] = value if isinstance(value, bool) else typed([cell])[cell]
        return values

    @property
    def asked_model(self) -> str | None:
        return self.model if "model" in self.model_fields_set else None

    @property
    def reading(self) -> ReadOptions:
        """It knows which options were given: a file keeps the others as they were."""
        return ReadOptions(**self.model_dump(include=set(ReadOptions.model_fields), exclude_unset=True))


def load_job(file: Path | None, options: dict[str, Any]) -> AnnotationJob:
    """A job file's settings, overridden by the options that were given."""
    content = read_yaml(file) if file else {}
    content = {str(key).replace("-", "_"): value for key, value in content.items()}
    validate(AnnotationJob, content, file)
    given = {name: value for name, value in options.items() if value not in (None, ())}
    if "set" in given:
        given["set"] = content.get("set", {}) | given["set"]
    return validate(AnnotationJob, content | given, "wrong option")
