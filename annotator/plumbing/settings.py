"""Job files: YAML checked against a typed model, with one-line errors."""

from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError

from annotator.errors import UserError


class Settings(BaseModel):
    """Base of every job file's model: an unknown key is a mistake, and docstrings reach the schemas."""

    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


S = TypeVar("S", bound=BaseModel)


def read_yaml(path: Path) -> dict[str, Any]:
    """The mapping in a job file."""
    try:
        content = yaml.safe_load(path.read_bytes())
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}") from error
    except yaml.YAMLError as error:
        raise UserError(f"{path} is not valid YAML: {error}") from error
    if not isinstance(content, dict):
        raise UserError(f"{path} must hold settings as 'name: value' lines")
    return content


def validate(model: type[S], content: dict[str, Any], source: object) -> S:
    """`content` as a `model`, or an error that names `source` and each wrong setting."""
    try:
        return model.model_validate(content)
    except ValidationError as error:
        faults = (
            ".".join(map(str, fault["loc"]))
            + (": " if fault["loc"] else "")
            + fault["msg"].removeprefix("Value error, ")
            for fault in error.errors()
        )
        raise UserError(f"{source}: {'; '.join(faults)}") from error


def find_rules(name: str | Path, shipped: Path) -> Path:
    """The user's file of that name, or else the one in the folder of shipped rules."""
    own = {path.stem: path for path in sorted(shipped.glob("*.yaml"))}
    if Path(name).is_file():
        return Path(name)
    if str(name).lower() not in own:
        raise UserError(f"{name} is neither a rules file nor one of the shipped: {', '.join(own)}")
    return own[str(name).lower()]


def load_rules(model: type[S], name: str | Path, shipped: Path) -> S:
    path = find_rules(name, shipped)
    return validate(model, read_yaml(path), path)
