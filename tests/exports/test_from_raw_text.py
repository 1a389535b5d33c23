"""The exports of a corpus that the shipped model annotated."""

import json

import pyarrow.parquet as pq
import pytest
from exports_support import AWKWARD, tool
from support import annotator

from annotator.exports import FORMATS
from annotator.exports.job import export
from annotator.layers import LAYERS, columns_of
from annotator.treebanks.reading import read_treebank

TEXTS = [
    "Kupiłbym nowy dom w Łodzi (gdybyśmy mieli za co).\r\n\r\nJan Kowalski po\u00adwiedział: „nie”.",
    " ".join(AWKWARD) + " a\x01b\x00c\x0c \ufffe",
    "Z\u0307o\u0301łw\u2029" + "kot, " * 250,
    " ",
]


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("raw")
    records = [{"id": f"text {n}", "text": text, "note": "a\tb\n"} for n, text in enumerate(TEXTS)]
    (folder / "texts.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    result = annotator("run", folder / "texts.jsonl", "--output", folder / "corpus", "--workers", 1)
    assert result.returncode == 0, result.stderr
    return folder / "corpus"


@pytest.mark.parametrize("format_name", FORMATS)
def test_every_format_takes_every_segment(format_name, corpus, tmp_path):
    summary = export(corpus, format_name, tmp_path / "out")
    assert summary.counts["segments"] == pq.read_table(corpus / "tokens").num_rows > 500


def test_conllu_is_valid_and_reads_back(corpus, tmp_path):
    path = export(corpus, "conllu", tmp_path / "out.conllu").path
    tool("udvalidate", "--lang", "pl", "--level", "2", path)
    tokens = [token for sentence in read_treebank(path) for token in sentence.tokens]
    table = pq.read_table(corpus / "tokens").rename_columns({"token": "form"})
    for name in ("form", "space_after", *columns_of(*LAYERS)):
        assert [getattr(token, name) for token in tokens] == table[name].to_pylist(), name
