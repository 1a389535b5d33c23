import csv
import datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from inputs_support import documents, items, outline, rejects, tar_of

ROWS = [("1", 'Tak, "to" on;\nDalej.', {"rok": "2020"}), ("2", "Nie.", {"rok": ""})]
CLEAN = 'id,text,rok\n1,"Tak, ""to"" on;\nDalej.",2020\n2,Nie.,\n'


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("id,text", '"ID", Text '),
        'sep=;\nid;text;rok;;\r\n\r\n1;"Tak, ""to"" on;\nDalej.";2020;;\r\n;;;;\r\n2;Nie.;',
        'id\ttext\trok\n1\t"Tak, ""to"" on;\nDalej."\t2020\nid\ttext\trok\n2\tNie.\t\n',
        'id, text, rok\n1, "Tak, ""to"" on;\nDalej.", 2020\n2, Nie., \n',
    ],
)
def test_a_table_as_spreadsheets_save_it(tmp_path, content):
    found = items(tmp_path / "a.csv", content)
    assert documents(found) == ROWS and not rejects(found)


def test_rows_above_the_header_are_reported(tmp_path):
    found = items(tmp_path / "a.csv", "Ankieta,,\n\n" + CLEAN)
    assert documents(found) == ROWS and outline(rejects(found)) == [("bad_row", 1)]


def test_one_column_needs_no_quotes(tmp_path):
    assert outline(items(tmp_path / "a.csv", 'text\nTak, on.\n"A;\nB"\n')) == ["Tak, on.", "A;\nB"]


def test_unquoted_tsv_keeps_its_quotation_marks(tmp_path):
    texts = ['"Lalka" to powieść.', '"Bez końca', "Zwykły.", "x" * 200_000]
    content = "id\ttext\n" + "".join(f"{number}\t{text}\n" for number, text in enumerate(texts))
    assert outline(items(tmp_path / "a.tsv", content)) == texts


@pytest.mark.parametrize(
    "texts",
    [
        ['"Nie wiem.', "Pada deszcz.", 'Wrócę jutro."', "Koniec."],
        ['"Nie wiem.', 'Wrócę."', '"Znów', "i", 'znów"'],
        ['"Nie wiem."', 'Czytam "Lalkę" od rana.'],
    ],
)
@pytest.mark.parametrize("end", ["\n", "\r\n", "\n\n"])
def test_a_quotation_in_tsv_merges_no_rows(tmp_path, texts, end):
    content = "id\ttext" + end + "".join(f"{number}\t{text}{end}" for number, text in enumerate(texts))
    assert outline(items(tmp_path / "a.tsv", content)) == texts


@pytest.mark.parametrize(
    "text", ["Raz.\n\tDwa.", "Lista:\n1)\traz\n2)\tdwa", 'Ta "tabela":\n7\tsiedem', '"A"']
)
def test_tsv_from_a_spreadsheet_keeps_cells_of_several_lines(tmp_path, text):
    with (tmp_path / "a.tsv").open("w", newline="") as file:
        csv.writer(file, "excel-tab").writerows([("id", "text"), (1, text), (2, "Koniec.")])
    assert outline(items(tmp_path / "a.tsv")) == [text, "Koniec."]


def test_rows_that_each_leave_a_quote_open_are_read_once(tmp_path):
    found = items(tmp_path / "a.csv", "id,text\n" + 'a","b\n' * 20_000)
    assert outline(found) == [("bad_row", line) for line in range(2, 20_002)]


def test_repeated_and_nameless_columns_are_kept(tmp_path):
    found = items(tmp_path / "a.csv", ",text,a,a\n0,T,1,2\n")
    assert documents(found) == [("a.csv#1", "T", {"_1": "0", "a": "1", "a_4": "2"})]


@pytest.mark.parametrize("row", [b"2,a,b", b"2", b'2,"open', b'2,"a"b', b"2,\xb3"])
@pytest.mark.parametrize("last", [b"4,D", b'4,"D"'])
def test_a_bad_row_costs_only_itself(tmp_path, row, last):
    found = items(tmp_path / "a.csv", b"id,text\n1,A\n" + row + b"\n3,C\n" + last)
    assert outline(found) == ["A", ("bad_encoding" if b"\xb3" in row else "bad_row", 3), "C", "D"]


def test_the_lines_of_a_cut_off_cell_are_not_taken_for_rows(tmp_path):
    found = items(tmp_path / "a.csv", 'id,text\n1,A\n2,"Raz\nDwa\nTrzy, cztery\nPię')
    assert outline(found) == ["A", ("bad_row", 3)]


def test_a_table_without_the_text_column_names_the_options(tmp_path):
    [reject] = items(tmp_path / "a.csv", "nr:treść\n1:Tak.\n")
    assert reject.unreadable and "--text-field" in reject.message and "--separator" in reject.message
    assert outline(items(tmp_path / "a.csv", separator=":", text_field="treść")) == ["Tak."]


def test_a_row_is_not_taken_for_the_header(tmp_path):
    assert outline(items(tmp_path / "a.csv", "kind,body\ntext,Raz.\ntext,Dwa.\n")) == [("no_text", 1)]


def test_parquet_types_become_json(tmp_path):
    moment = pa.array([1_500_000_000_000_000_001], pa.timestamp("ns"))
    columns = {
        "id": [5],
        "text": [b"Tak."],
        "day": [datetime.date(2020, 1, 2)],
        "seen": pa.StructArray.from_arrays([moment], ["at"]),
        "price": [Decimal("1.50")],
        "score": [float("nan")],
        "genre": pa.array(["proza"]).dictionary_encode(),
        "counts": pa.array([[("a", [1])]], pa.map_(pa.string(), pa.list_(pa.int8()))),
    }
    pq.write_table(pa.table(columns), tmp_path / "a.parquet")
    metadata = {
        "day": "2020-01-02",
        "seen": {"at": "2017-07-14T02:40:00"},
        "price": 1.5,
        "score": None,
        "genre": "proza",
        "counts": {"a": [1]},
    }
    assert documents(items(tmp_path / "a.parquet")) == [("5", "Tak.", metadata)]
    packed = tar_of({"a.parquet": (tmp_path / "a.parquet").read_bytes()})
    assert documents(items(tmp_path / "a.tar", packed)) == [("5", "Tak.", metadata)]


def test_a_damaged_row_group_costs_only_its_rows(tmp_path):
    path = tmp_path / "a.parquet"
    pq.write_table(pa.table({"text": ["A", None, "C", "D", "E"]}), path, row_group_size=2)
    content = bytearray(path.read_bytes())
    start = pq.read_metadata(path).row_group(1).column(0).dictionary_page_offset
    content[start : start + 12] = b"\xff" * 12
    found = items(path, bytes(content))
    assert outline(found) == ["A", ("no_text", 2), ("corrupt", 3), "E"]
    assert found[-1].document.id == "a.parquet#5"
    [reject] = items(path, bytes(content[:-20]))
    assert reject.unreadable
