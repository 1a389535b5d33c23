import json

import jsonschema
import pytest
from support import ROOT

from annotator.model.folder import SHIPPED
from annotator.schemas import schemas


def test_the_published_schemas_are_those_of_the_code():
    published = {file.name: file.read_text("utf-8") for file in (ROOT / "schemas").iterdir()}
    assert published == schemas(), "run `make schemas`"


@pytest.mark.parametrize("card", sorted(SHIPPED.glob("*/card.json")), ids=lambda card: card.parent.name)
def test_shipped_cards_follow_their_schema(card):
    validator = jsonschema.Draft202012Validator(json.loads(schemas()["model-card.schema.json"]))
    assert list(validator.iter_errors(json.loads(card.read_bytes()))) == []
