from dataclasses import fields, replace

import numpy as np
import pytest
from training_support import TEXT

from annotator.pipeline.decode import Decoder, Numbering
from annotator.pipeline.prepare import Preparer
from annotator.text.document import Document
from annotator.text.parts import blocks

HALVES = ("tag_confidence", "ne_scores")
LONG = "Jan Kowalski widział " + "i kota " * 140 + "w Zielonej Górze."


@pytest.fixture(scope="module")
def answered(fast):
    """A block with a sentence of more pieces than a byte counts, and outputs that float16 holds exactly."""
    (parts,) = blocks([Document("1", TEXT), Document("2", LONG, unsegmented=((0, len(LONG)),))], 10**6)
    block = Preparer(fast.folder).prepare(parts)
    (outputs,) = fast._engine.map([block.inputs])
    halves = {name: getattr(outputs, name).astype(np.float16).astype(np.float32) for name in HALVES}
    return block, replace(outputs, **halves)


@pytest.mark.parametrize("integers", [lambda array: np.min_scalar_type(array.max()), lambda _: np.uint64])
def test_the_rows_are_the_same_from_read_only_outputs_of_any_width(fast, answered, integers):
    block, outputs = answered
    sent = {}
    for name in (item.name for item in fields(outputs)):
        array = getattr(outputs, name)
        kind = np.float16 if name in HALVES else integers(array) if array.dtype.kind in "iu" else array.dtype
        sent[name] = array.astype(kind)
        sent[name].flags.writeable = False
    decoder = Decoder(fast.folder.vocabulary, correct=True)
    expected = decoder.decode(block, outputs, Numbering())
    assert max(expected["position"].to_pylist()) > 256
    assert decoder.decode(block, replace(outputs, **sent), Numbering()).equals(expected)
