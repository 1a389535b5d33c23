"""Input with no end is refused, in bounded memory, and what is merely large is read."""

import subprocess
import sys
import tracemalloc

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import zstandard
from inputs_support import documents, items, outline, tar_of, write

from annotator.inputs import file, options, reading
from annotator.plumbing.unpacking import tar_files

TOKEN = "1\ta" + "\t_" * 8 + "\n\n"


def endless(start, unit):
    """Some 10 GB in a few hundred kB."""
    filling = unit.encode() * ((1 << 22) // len(unit))
    return zstandard.compress(start.encode()) + zstandard.compress(filling) * 2500


@pytest.fixture
def low_limits(monkeypatch):
    monkeypatch.setattr(file, "MIN_PASSED_CHARS", 0)
    monkeypatch.setattr(options, "MIN_RECORD_PARTS", 2000)
    monkeypatch.setattr(reading, "MAX_MALFORMED_IN_A_ROW", 100)
    monkeypatch.setattr(tar_files, "MAX_GAP_BYTES", 1 << 18)
    return {"max_document_chars": 1000}


@pytest.mark.parametrize(
    ("name", "start", "unit"),
    [
        ("a.txt", "", "a"),
        *(("a.jsonl", '{"text": "A"}\n', unit) for unit in ("a", "\n", "a\n", " \r\n")),
        *(("a.json", '[{"text": "A"},', unit) for unit in ("a", "\n", "[", "{")),
        ("a.json", '[{"text": "A"}, {"text": "', "a"),
        *(("a.csv", "id,text\n1,A\n", unit) for unit in ("a", "\n", ",", ",\n", '"",\n', "id,text\n")),
        ("a.csv", 'id,text\n1,A\n2,"', "\n"),
        ("a.csv", "", "\n"),
        ("a.tsv", 'id\ttext\n1\tA\n2\t"', "\n"),
        *(("a.conllu", "# newdoc\n" + TOKEN.replace("a", "A"), unit) for unit in ("a", "\n", "#\n")),
        ("a.conllu", "# newdoc\n" + TOKEN.replace("a", "A") + "# newdoc\n", TOKEN),
        *(
            ("a.xml", "<teiCorpus><TEI><text>A</text></TEI><TEI><text>" + start, unit)
            for start, unit in [
                ("", "a"),
                ("", "\n"),
                ("", "<w/>"),
                ("", "&amp;"),
                ("<p n='", "a"),
                ("<!--", "a"),
            ]
        ),
        *(("a.tar", tar_of({"a.txt": "A"}).decode(), unit) for unit in ("\0", "a")),
    ],
    ids=lambda value: repr(value[-12:]),
)
def test_endless_input_is_given_up_and_the_record_before_it_is_kept(tmp_path, low_limits, name, start, unit):
    path = write(tmp_path / f"{name}.zst", endless(start, unit))
    tracemalloc.start()
    found = items(path, **low_limits)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert [text for _, text, _ in documents(found)] == ["A"] * bool(start)
    assert found[-1].reason == "too_large"
    assert peak < 50_000_000


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", '{"text": "A", "m": [' + "{}," * 1500 + '1]}\n{"text": "B"}'),
        ("a.csv", "id,text\n1,A" + "," * 3000 + "\n2,B"),
    ],
    ids=["values", "cells"],
)
def test_a_record_of_too_many_parts_costs_only_itself(tmp_path, low_limits, name, content):
    found = items(tmp_path / name, content, **low_limits)
    assert (found[0].reason, outline(found[1:])) == ("too_large", ["B"])


@pytest.mark.parametrize(
    ("name", "start", "record"),
    [
        ("a.jsonl", "", '{"text": "a"}' + "\n" * 900),
        ("a.csv", "id,text\n", "1,a\n" + ",\n" * 900),
        ("a.conllu", "", "# newdoc\n" + TOKEN + "\n" * 900),
        ("a.xml", "<teiCorpus>", "<TEI><text>a" + "<hi/>" * 300 + "</text></TEI>"),
    ],
    ids=lambda value: value[:8],
)
def test_the_limits_hold_for_a_record_and_not_for_a_file(tmp_path, low_limits, name, start, record):
    content = start + record * 10 + start.replace("<", "</") * (name == "a.xml")
    assert outline(items(tmp_path / name, content, **low_limits)) == ["a"] * 10


def test_a_spreadsheet_may_end_in_a_million_empty_rows(tmp_path):
    assert outline(items(tmp_path / "a.csv", "id;text\r\n1;A\r\n" + ";\r\n" * 1_048_574)) == ["A"]


def test_a_hundred_thousand_columns(tmp_path):
    names = [f"c{number}" for number in range(100_000)]
    found = items(tmp_path / "a.csv", ",".join(["text", *names]) + "\nA" + ",1" * len(names))
    assert documents(found) == [("a.csv#1", "A", dict.fromkeys(names, "1"))]


def test_a_parquet_page_far_larger_than_its_file_is_not_unpacked(tmp_path):
    ones = pa.repeat(pa.scalar(1, pa.int8()), 9_000_000)
    table = pa.table({"text": ["A", "B"], "m": pa.ListArray.from_arrays([0, len(ones), len(ones)], ones)})
    pq.write_table(table, tmp_path / "a.parquet", row_group_size=1)
    assert outline(items(tmp_path / "a.parquet")) == [("too_large", 1), "B"]


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory from /proc")
def test_the_default_limits_hold_in_a_gigabyte(tmp_path):
    write(tmp_path / "a.csv.zst", zstandard.compress(b'id,text\n1,"' + b"\n" * 1_200_000 + b"2,B\n"))
    write(tmp_path / "b.xml.zst", endless("<TEI n='", "a"))
    shared = pa.DictionaryArray.from_arrays([0] * 200, ["a" * 60_000_000])
    pq.write_table(pa.table({"text": shared}), tmp_path / "c.parquet", compression="zstd", store_schema=False)
    script = (
        "import sys; from annotator.inputs import discover, read\n"
        "for source in discover([sys.argv[1]]):\n"
        "    print(*dict.fromkeys(getattr(item, 'reason', 'document') for item in read(source)))\n"
        "print(next(line.split()[1] for line in open('/proc/self/status') if 'VmHWM' in line))"
    )
    result = subprocess.run([sys.executable, "-c", script, tmp_path], capture_output=True, text=True)
    *reasons, peak_kb = result.stdout.splitlines()
    assert reasons == ["bad_row document", "bad_xml too_large", "too_large"], result.stderr
    assert int(peak_kb) < 1_000_000
