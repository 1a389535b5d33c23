import json

from inputs_support import documents, items, rejects
from lxml import etree
from support import SHARED, needs_shared

pytestmark = needs_shared

FORMATS = SHARED / "data/formats"


def test_nkjp_archive():
    found = items(FORMATS / "nkjp-tei.tar.zst")
    assert len(documents(found)) == len(found) == 58
    assert all({"title", "type", "channel"} <= metadata.keys() for _, _, metadata in documents(found))
    assert sum(text.count("\n\n") + 1 for _, text, _ in documents(found)) == 402  # Its <ab> elements.


def test_eltec_novel():
    [(doc_id, text, metadata)] = documents(items(FORMATS / "eltec-novel.xml"))
    assert (doc_id, metadata["date"], metadata["timeSlot"]) == ("POL0028", "1930", "T4")
    body = etree.parse(FORMATS / "eltec-novel.xml").find("{*}text")
    assert text.split() == "".join(body.itertext()).split()


def test_parliamentary_sitting():
    [(_, text, _)] = documents(items(FORMATS / "ppc-text_structure.xml"))
    assert len(text.split("\n\n")) == 286  # Its <u> elements.


def test_conll_x_keeps_every_segment():
    path = FORMATS / "pdb.conll"
    [record] = items(path)
    forms = [line.split("\t")[1] for line in path.read_text(encoding="utf-8").splitlines() if line]
    text, sentences = record.document.text, record.document.sentences
    assert [text[start:end] for sentence in sentences for start, end in sentence] == forms


def test_benchmark_input():
    found = items(SHARED / "data/text/kwjp.jsonl.zst")
    assert len(found) == 5500 and not rejects(found)
    assert "meta_kwjp_type" in json.loads(found[0].metadata)
