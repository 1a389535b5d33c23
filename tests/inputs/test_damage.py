"""Compression and archives, whole and damaged."""

import bz2
import gzip
import io
import json
import lzma
import random
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import zstandard
from inputs_support import (
    documents,
    items,
    json_lines,
    outline,
    rejects,
    tar_of,
    tei,
    tei_header,
    zip_of,
)

from annotator.inputs import Record

COMPRESS = {"gz": gzip.compress, "zst": zstandard.compress, "bz2": bz2.compress, "xz": lzma.compress}
TEXTS = [random.Random(number).randbytes(40).hex() for number in range(12)]
LINES = [json_lines({"text": text}) for text in TEXTS]
FILES = {"a.jsonl": "".join(LINES[:4]), "ż/" + "b" * 120 + ".txt": TEXTS[4], "c.jsonl": "".join(LINES[5:])}
PACKED = {
    "a.jsonl.gz": gzip.compress("".join(LINES).encode(), mtime=0),
    "a.jsonl.zst": zstandard.compress("".join(LINES).encode()),
    "a.tar": tar_of(FILES).rstrip(b"\0"),
    "a.tgz": gzip.compress(tar_of(FILES), mtime=0),
    "a.tar.zst": zstandard.compress(tar_of(FILES)),
    "a.zip": zip_of(FILES),
    "stored.zip": zip_of(FILES, zipfile.ZIP_STORED),
    "piped.zip": zip_of(FILES, piped=True),
}


def texts(found):
    return [text for _, text, _ in documents(found)]


@pytest.mark.parametrize("suffix", COMPRESS)
def test_joined_compressed_streams_are_read_to_the_end(tmp_path, suffix):
    content = b"".join(COMPRESS[suffix](line.encode()) for line in LINES)
    assert outline(items(tmp_path / f"a.jsonl.{suffix}", content)) == TEXTS
    assert outline(items(tmp_path / f"a.jsonl.{suffix}", content[:-60])) == [*TEXTS[:-1], ("truncated", 12)]
    assert outline(items(tmp_path / f"a.jsonl.{suffix}", LINES[0])) == [("corrupt", 0)]


@pytest.mark.parametrize("name", PACKED)
def test_a_cut_never_looks_like_the_end(tmp_path, name):
    content, n_kept = PACKED[name], 0
    for size in sorted({*range(0, len(content), 31), *range(0, len(content), 512), len(content) - 1}):
        found = items(tmp_path / name, content[:size])
        assert len(texts(found)) >= n_kept
        n_kept = len(texts(found))
        assert texts(found) == TEXTS[:n_kept]
        assert found[-1].reason == "truncated"
        assert found[-1].unreadable == (n_kept == 0)
    # Zstandard gives nothing of a block until it is whole, and this file is one block.
    assert n_kept >= 11 or name.endswith(".zst")


@pytest.mark.parametrize(
    "method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA]
)
def test_members_of_nested_archives_are_named_by_their_path(tmp_path, method):
    inner = tar_of({"./../b.txt.gz": gzip.compress(b"B"), "c.png": "PNG"})
    found = items(tmp_path / "a.zip", zip_of({"in.tar": inner, "__MACOSX/._a.txt": "\0", "d/": ""}, method))
    assert documents(found) == [("a.zip/in.tar/../b.txt.gz#1", "B", {})]
    assert [(item.source, item.reason) for item in rejects(found)] == [
        ("a.zip/in.tar/c.png", "unknown_format")
    ]


def test_nesting_is_limited(tmp_path):
    content = zip_of({"a.txt": "A"})
    for _ in range(3):
        content = zip_of({"a.zip": content})
    assert outline(items(tmp_path / "a.zip", content)) == [("too_deep", 0)]


def test_a_cut_zip_is_not_mistaken_for_the_zip_inside_it(tmp_path):
    files = {"a.txt": "A", "in.zip": zip_of({"b.txt": "B"}), "c.txt": "C" * 1000}
    found = items(tmp_path / "a.zip", zip_of(files, zipfile.ZIP_STORED)[:-500])
    assert outline(found) == ["A", "B", ("truncated", 0), ("truncated", 0)]


def test_a_damaged_member_costs_only_itself(tmp_path):
    files = {"a.txt": "AAAA", "b.txt": "BBBB", "c.txt": "CCCC"}
    expected = ["AAAA", ("corrupt", 0), "CCCC"]
    assert outline(items(tmp_path / "a.tar", tar_of(files).replace(b"b.txt", b"?.txt"))) == expected
    damaged = zip_of(files, zipfile.ZIP_STORED).replace(b"BBBB", b"B?BB")
    assert outline(items(tmp_path / "a.zip", damaged)) == expected


def parquet():
    buffer = io.BytesIO()
    pq.write_table(pa.table({"text": TEXTS, "n": range(12)}), buffer, row_group_size=4)
    return buffer.getvalue()


SAMPLES = PACKED | {
    "a.json": json.dumps([{"text": text, "a": {"b": [1]}} for text in "ABC"], indent=1).encode(),
    "a.csv": b'id,text\n1,"A\nB"\n2,C\n3,"D ""E"""\n',
    "a.xml": f"<teiCorpus>{tei('<p>A<note>B</note></p>', tei_header('T')) * 3}</teiCorpus>".encode(),
    "a.conllu": ("# newdoc id = a\n1-2\tAB" + "\t_" * 8 + "\n1\tA" + "\t_" * 8 + "\n\n").encode() * 2,
    "a.parquet": parquet(),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_any_damage_ends_in_items_that_a_corpus_can_store(tmp_path, name):
    chance = random.Random(0)
    for _ in range(60):
        content = bytearray(SAMPLES[name])
        for _ in range(chance.randint(1, 3)):
            start = chance.randrange(len(content))
            content[start : start + chance.choice((1, 1, 8))] = chance.choice(
                (chance.randbytes(1), b'"', b"\n")
            )
        found = items(tmp_path / name, bytes(content))
        assert found
        for item in found:
            if isinstance(item, Record):
                pa.array([item.source, item.document.id, item.document.text, item.metadata])
            else:
                pa.array([item.source, item.message, item.doc_id])
