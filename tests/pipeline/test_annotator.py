import multiprocessing
import os
import pickle
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
import pytest
from threadpoolctl import threadpool_info, threadpool_limits
from training_support import TEXT

import annotator
from annotator.text.document import Document
from annotator.text.spelling.context import context_model


def test_a_given_segmentation_is_kept(fast):
    text = "Mam 100 000 zł.Naprawdę nieźle. Tak"
    spans = [[(0, 3), (4, 11), (12, 15)], [(15, 23), (24, 27), (27, 30), (30, 31), (32, 35)]]
    table = pa.Table.from_batches(fast.stream([Document("d", text, spans)]))
    assert table["token"].to_pylist() == ["Mam", "100 000", "zł.", "Naprawdę", "nie", "źle", ".", "Tak"]
    assert table["sentence"].to_pylist() == [1, 1, 1, 2, 2, 2, 2, 2]


def test_texts_and_ids_must_match(fast):
    with pytest.raises(ValueError, match="fewer ids"):
        fast.annotate(["a", "b"], ids=["1"])
    with pytest.raises(TypeError, match="document 2 is of type NoneType"):
        fast.annotate(["a", None])


def test_one_id_may_be_a_string(fast):
    assert set(fast.annotate("Kot śpi.", ids="doc1")["doc_id"].to_pylist()) == {"doc1"}


@pytest.mark.parametrize(
    "spans",
    [
        {"sentences": [[(0, 3), (2, 7)]]},
        {"sentences": [[(4, 7)], [(0, 3)]]},
        {"sentences": [[(0, 3), (4, 70)]]},
        {"sentences": [[(-2, 3)]]},
        {"sentences": [[(0, 3), (4, 7)]], "unsegmented": ((4, 8),)},
    ],
)
def test_spans_that_cannot_be_kept_are_refused(fast, spans):
    with pytest.raises(ValueError, match=r"document d: the span \(-?\d, \d+\) overlaps"):
        list(fast.stream([Document("d", "Kot śpi.", **spans)]))


def test_a_given_token_of_several_words_gets_their_lemma_and_the_main_tag(fast):
    text = "Zrobiłem to m.in. dla Bielska-Białej i biało-czerwonego klubu , żebyśmy chcieliby coś"
    spans = [[word.span() for word in re.finditer(r"\S+", text)]]
    rows = pa.Table.from_batches(fast.stream([Document("d", text, spans)])).to_pylist()
    assert [row["token"] for row in rows] == text.split()
    assert " ".join(row["lemma"] for row in rows) == (
        "zrobić to m.in. dla Bielsko-Biała i biało-czerwony klub , żeby chcieć coś"
    )
    assert [(rows[index]["tag"], rows[index]["upos"]) for index in (0, 6)] == [
        ("praet:sg:m1:perf", "VERB"),
        ("adj:sg:gen:m3:pos", "ADJ"),
    ]


@pytest.mark.parametrize("run", ["漢字" * 25_000, "ab1" * 3000, "x" * 5000], ids=["CJK", "mixed", "letters"])
def test_a_run_with_no_space_gives_tokens_of_bounded_length(fast, run):
    tokens = fast.annotate(run)["token"].to_pylist()
    assert "".join(tokens) == run
    assert max(map(len, tokens)) < 256


def test_threads_that_share_a_model_get_the_serial_result(fast):
    texts = [" ".join(f"{word}{'a' * number}" for word in TEXT.split()[:60]) for number in range(12)]
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as threads:
            tables = list(threads.map(annotator.load().annotate, texts))
    finally:
        sys.setswitchinterval(interval)
    assert tables == [fast.annotate(text) for text in texts]


def test_a_model_is_pickled_and_serves_a_pool(fast):
    texts = ["Kot śpi.", "Zgubiliśmy klucze."]
    expected = [fast.annotate(text) for text in texts]
    assert pickle.loads(pickle.dumps(fast)).annotate(texts[0]) == expected[0]
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.map(fast.annotate, texts) == expected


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
        "annotator.load().annotate('Kot.')\n"
        "print(sorted({'torch', 'transformers', 'ray'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[]\n"


def test_matrix_products_take_one_thread_and_leave_the_setting_as_it_was(fast, monkeypatch):
    def threads():
        return [pool["num_threads"] for pool in threadpool_info() if "numpy" in pool["filepath"]]

    class Watched(np.ndarray):
        def __rmatmul__(self, other):
            seen.append(threads())
            return other @ np.asarray(self)

    if not threads():
        pytest.skip("this NumPy brings no library of matrix products")
    seen, weights, model = [], fast._preparer._splitter._weights, context_model()
    monkeypatch.setitem(weights, "hidden", weights["hidden"].view(Watched))
    monkeypatch.setattr(model, "_layers", [(matrix.view(Watched), bias) for matrix, bias in model._layers])
    with threadpool_limits(2, "blas"):
        fast.annotate("Zolw idzie sciezka. Nie wiem, ze tam jest.")
        assert threads() == [2]
    assert seen == [[1]] * 4
