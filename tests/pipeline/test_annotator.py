import os
import subprocess
import sys

import pyarrow as pa
import pytest

from annotator.text.document import Document


def test_a_given_segmentation_is_kept(fast):
    text = "Mam 100 000 zł.Naprawdę nieźle. Tak"
    spans = [[(0, 3), (4, 11), (12, 15)], [(15, 23), (24, 27), (27, 30), (30, 31), (32, 35)]]
    table = pa.Table.from_batches(fast.stream([Document("d", text, spans)]))
    assert table["token"].to_pylist() == ["Mam", "100 000", "zł.", "Naprawdę", "nie", "źle", ".", "Tak"]
    assert table["sentence"].to_pylist() == [1, 1, 1, 2, 2, 2, 2, 2]


def test_texts_and_ids_must_match(fast):
    with pytest.raises(ValueError, match="zip"):
        fast.annotate(["a", "b"], ids=["1"])
    with pytest.raises(TypeError, match="document 2 is of type NoneType"):
        fast.annotate(["a", None])


def test_annotating_leaves_no_telemetry(tmp_path):
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith(("ORT_", "XDG_", "CI"))
    }
    program = "import annotator; annotator.load().annotate('Kot.')"
    subprocess.run([sys.executable, "-c", program], env=environment | {"HOME": str(tmp_path)}, check=True)
    assert list(tmp_path.iterdir()) == []


def test_a_cpu_needs_neither_torch_nor_ray():
    program = (
        "import sys, annotator\n"
        "for name in ('pl-fast', 'pl-base'): annotator.load(name).annotate('Kot.')\n"
        "print(sorted({'torch', 'transformers', 'ray'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[]\n"
