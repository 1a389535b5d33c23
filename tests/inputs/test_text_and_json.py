import json

import pytest
from inputs_support import documents, items, json_lines, outline, rejects

TEXT = "Zażółć gęślą jaźń.\r\n\r\nDrugi\u2028akapit.\n"
ROWS = [
    {"id": f"d{number}", "text": f'Żuraw {{{number}}} "leci".', "tags": [{"a": 1}]} for number in range(3)
]
TEXTS = [row["text"] for row in ROWS]


@pytest.mark.parametrize(
    ("saved_as", "encoding"),
    [("utf-8", "utf-8"), ("utf-8-sig", "UTF8"), ("utf-16", "utf-16"), ("utf-16-be", "utf-16be")],
)
def test_text_is_untouched(tmp_path, saved_as, encoding):
    found = items(tmp_path / "a.txt", TEXT.encode(saved_as), encoding=encoding)
    assert documents(found) == [("a.txt#1", TEXT, {})]


def test_an_empty_text_is_a_document_and_an_empty_table_is_reported(tmp_path):
    assert outline(items(tmp_path / "a.txt", "")) == [""]
    [reject] = items(tmp_path / "a.jsonl", "\n")
    assert (reject.reason, reject.unreadable) == ("empty", False)


@pytest.mark.parametrize("encoding", ["windows-1250", "utf-16", "utf-16-le"])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "Mała łąka."),
        ("a.jsonl", '{"text": "Mała łąka."}\n'),
        ("a.json", '[{"text": "Mała łąka."}]'),
        ("a.csv", "id,text\n1,Mała łąka.\n"),
        ("a.conllu", "# global.columns = ID FORM\n1\tMała\n2\tłąka.\n"),
    ],
)
def test_another_encoding_gets_a_message_that_names_the_option(tmp_path, name, content, encoding):
    [reject] = items(tmp_path / name, content.encode(encoding))
    assert reject.unreadable and "--encoding" in reject.message
    assert outline(items(tmp_path / name, encoding=encoding)) == ["Mała łąka."]


def test_a_wrong_encoding_option_is_a_reject(tmp_path):
    assert outline(items(tmp_path / "a.txt", "Ala ma kota.", encoding="utf-16")) == [("bad_encoding", 0)]


def test_metadata_keeps_its_types(tmp_path):
    metadata = {"year": 2**70, "score": 0.1, "ok": True, "gap": None, "who": {"names": ["Ż", 1]}}
    found = items(tmp_path / "a.jsonl", json_lines({"id": 7, "text": TEXT, **metadata}))
    assert documents(found) == [("7", TEXT, metadata)]


def test_numbers_that_json_lacks_become_null(tmp_path):
    [record] = items(tmp_path / "a.jsonl", '{"id": NaN, "text": "", "a": [NaN, -Infinity]}')
    assert (record.document.id, record.metadata) == ("a.jsonl#1", '{"a": [null, null]}')


def test_options_name_the_fields(tmp_path):
    content = json_lines({"URL": "u", "id": 1, "page": {"body": "Tak.", "n": 2}})
    found = items(tmp_path / "dump", content, format="jsonl", text_field="page.body", id_field="url")
    assert documents(found) == [("u", "Tak.", {"id": 1, "page": {"n": 2}})]
    [reject] = items(tmp_path / "dump", format="jsonl")
    assert reject.unreadable and "--text-field" in reject.message and "'page'" in reject.message
    [reject] = items(tmp_path / "dump", format="jsonl", text_field="page.body", id_field="link")
    assert reject.reason == "no_id"


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        (b'{"text": "Urwa', "bad_json"),
        (b"\0" * 300, "bad_json"),
        (b'{"text": "", "n": ' + b"9" * 5000 + b"}", "bad_json"),
        (b'{"text": "z\xb3y"}', "bad_encoding"),
        (b'{"text": "\\ud83d"}', "bad_unicode"),
        (b'{"text": "", "id": "\\ud83d"}', "bad_unicode"),
        (b'{"text": "", "\\ud83d": 1}', "bad_unicode"),
        (b'{"text": null}', "no_text"),
        (b"[1]", "no_text"),
        (b'{"text": "", "id": [1]}', "no_id"),
        (b'{"text": "", "a": ' + b"[" * 200 + b"]" * 200 + b"}", "too_deep"),
        (b"[" * 50_000, "too_deep"),
        (b'{"text": "' + b"a" * 101 + b'"}', "too_large"),
        (b'{"text": "' + b"a" * 300_000 + b'"}', "too_large"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_line_costs_only_itself(tmp_path, line, reason):
    content = b'{"text": "A\\u0000"}\r\n\r\n' + line + b'\n\xef\xbb\xbf{"text": "B"}'
    found = items(tmp_path / "a.jsonl", content, max_document_chars=100)
    assert outline(found) == ["A\0", (reason, 3), "B"]
    assert found[2].document.id == "a.jsonl#3"
    assert found[1].message.encode() and not found[1].unreadable


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(ROWS),
        json.dumps(ROWS, indent=0),
        "\ufeff" + json.dumps(ROWS, indent=2).replace("\n", "\r\n"),
        json.dumps({"documents": ROWS}),
        json_lines(*ROWS),
    ],
)
def test_json_in_each_layout(tmp_path, content):
    expected = [(row["id"], row["text"], {"tags": row["tags"]}) for row in ROWS]
    assert documents(items(tmp_path / "a.json", content)) == expected


def test_an_array_saved_as_json_lines(tmp_path):
    assert outline(items(tmp_path / "a.jsonl", json.dumps(ROWS, indent=2))) == TEXTS


def test_json_records_may_straddle_blocks(tmp_path):
    rows = [{"text": "ż\\" * length, "n": [1.5e-7, True] * length} for length in (*range(300), 100_000, 1)]
    assert outline(items(tmp_path / "a.json", json.dumps(rows))) == [row["text"] for row in rows]


@pytest.mark.parametrize(
    ("indent", "old", "new", "line"),
    [(None, '"d1",', '"d1"', 1), (2, '"d1",', '"d1"', 11), (2, '"d1"', '"d1', 11), (2, '"d1"', "{", 11)],
)
def test_a_bad_object_costs_only_itself(tmp_path, indent, old, new, line):
    found = items(tmp_path / "a.json", json.dumps(ROWS, indent=indent).replace(old, new))
    assert outline(found) == [TEXTS[0], ("bad_json", line), TEXTS[2]]


def test_an_oversized_object_is_skipped(tmp_path):
    content = json.dumps([{"text": '}\\"' * 60_000}, {"text": "B"}, "stray"])
    found = items(tmp_path / "a.json", content, max_document_chars=100)
    assert outline(found) == [("too_large", 1), "B", ("bad_json", 1)]


def test_json_cut_anywhere_keeps_the_whole_records_and_says_so(tmp_path):
    content = json.dumps(ROWS)
    for size in range(1, len(content)):
        found = items(tmp_path / "a.json", content[:size])
        assert [text for _, text, _ in documents(found)] == TEXTS[: content[:size].count("}]}")]
        assert rejects(found)[-1].reason == "truncated"
