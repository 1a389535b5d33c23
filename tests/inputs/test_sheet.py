import datetime

import openpyxl
import pytest
from inputs_support import write, zip_of

from annotator.errors import UserError
from annotator.inputs import ReadOptions
from annotator.inputs.sheet import Sheet

ROWS = {
    "007": {"autor": "Żak, Jan", "rok": 2020, "data": "2020-03-15", "ocena": 4.5, "kod": "01"},
    "12": {"autor": "Żak, Jan", "rok": 1999, "data": "1999-01-02", "ocena": 3, "kod": "22"},
}
COLUMNS = ["autor", "rok", "data", "ocena", "kod"]
CLEAN = (
    'id,autor,rok,data,ocena,kod\n007,"Żak, Jan",2020,2020-03-15,4.5,01\n12,"Żak, Jan",1999,1999-01-02,3,22\n'
)
POLISH = (
    "Spis tekstów;;\r\n\r\nid;autor;rok;data;ocena;kod;\r\n12;Żak, Jan;1999;2.01.1999;3,0;22;\r\n;;;\r\n"
    " 007 ;Żak, Jan;2020;15.03.2020 00:00;4,5;01\r\n"
)


def sheet_of(tmp_path, content, **options):
    return Sheet.read(write(tmp_path / "sheet.csv", content), ReadOptions(**options))


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace(",2020,", ",2020.0,"),
        "\ufeffsep=;\r\n" + POLISH,
        POLISH.encode("cp1250"),
        POLISH.replace(";", "\t").encode("utf-16"),
    ],
)
def test_a_sheet_as_people_save_it_has_one_stored_form(tmp_path, content):
    sheet = sheet_of(tmp_path, content, encoding="cp1250")
    assert sheet.to_json() == Sheet("id", ROWS, COLUMNS).to_json()
    assert Sheet.from_json(sheet.to_json()) == sheet


def test_a_workbook_gives_what_its_cells_show(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Uwagi", "do spisu"])
    table = book.create_sheet()
    table.append(["id", "autor", "rok", "data", "ocena", "kod", "link"])
    table.append([7, "Żak, Jan", 2020.0, datetime.date(2020, 3, 15), 4.5, "01", "#N/A"])
    table.append([12, None, 1999, datetime.datetime(1999, 1, 2), 3, 22])
    table["A2"].number_format = "000"
    table.merge_cells("B2:B3")
    book.save(tmp_path / "sheet.xlsx")
    assert Sheet.read(tmp_path / "sheet.xlsx").to_json() == Sheet("id", ROWS, [*COLUMNS, "link"]).to_json()


def test_an_odd_cell_leaves_the_other_years_numbers(tmp_path):
    sheet = sheet_of(tmp_path, "id;rok;tytuł\na;1890;1984\nb;ok. 1900;NA\nc;#N/A;Lalka\nd;1\xa0901,00;Noce\n")
    assert [row.get("rok") for row in sheet.rows.values()] == [1890, "ok. 1900", None, 1901]
    assert [row["tytuł"] for row in sheet.rows.values()] == ["1984", "NA", "Lalka", "Noce"]


def test_ambiguous_cells_stay_as_written(tmp_path):
    sheet = sheet_of(tmp_path, "id,date,count,section\na,01/02/2024,1.234,1.10\n")
    assert sheet.rows == {"a": {"date": "01/02/2024", "count": "1.234", "section": "1.10"}}


@pytest.mark.parametrize(
    ("content", "key"),
    [
        ("id,Nazwa pliku,x\n1,a.txt,1\n2,b.txt,1\n", "Nazwa pliku"),
        ("file,ID,x\na.jsonl,1,1\na.jsonl,2,1\n", "ID"),
        ("autor;tekst\nŻak, Jan;a.txt\nLis, Ewa;b.txt\n", "tekst"),
        ("numer,id\n1,2\n", "id"),
    ],
)
def test_the_key_column_is_found(tmp_path, content, key):
    assert sheet_of(tmp_path, content).key == key


def test_the_id_field_names_the_key_column(tmp_path):
    assert sheet_of(tmp_path, "Numer,id\n1,2\n", id_field="numer").key == "Numer"


@pytest.mark.parametrize(
    ("column", "keys", "doc_id", "source", "expected"),
    [
        ("file", ["a.txt", "2020/a.txt"], "2020/a.txt#1", "2020/a.txt", "2020/a.txt"),
        ("file", ["2021/a.txt", "2020/b.txt"], "2020/a.txt#1", "2020/a.txt", None),
        ("file", ["C:\\teksty\\Z\u0307.TXT", "C:\\teksty\\b.txt"], "x", "ż.txt", "C:\\teksty\\Z\u0307.TXT"),
        ("file", ["a"], "5", "all.zip/a.jsonl.gz", "a"),
        ("id", ["001"], "001.txt#1", "001.txt", "001"),
        ("id", ["1"], "5", "1.jsonl", None),
        ("id", ["5"], "b.csv:5", "b.csv", "5"),
        ("id", ["aB"], "Ab", "b.csv", None),
    ],
)
def test_a_document_finds_its_row(column, keys, doc_id, source, expected):
    assert Sheet(column, {key: {} for key in keys}).match(doc_id, source) == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("file,x\na.txt,1\n\nb.txt,1\na.txt,2\n", "rows 2 and 5 have the same file, 'a.txt'"),
        ("autor;rok\nŻak;2020\n", "column named file or id.*'autor', 'rok'"),
        ("id,x,x\n1,2,3\n", "2 columns are named 'x'"),
        ("id,autor\n1,Żak, Jan\n", "row 2 has more cells"),
        ('id,autor\n1,"Żak\n2,Lis\n', "row 2: a quote"),
        (POLISH.encode("cp1250"), "CSV UTF-8"),
        (zip_of({"content.xml": ""}), "not a sound XLSX"),
        ("", "no table"),
    ],
)
def test_a_faulty_sheet_is_an_error_that_says_why(tmp_path, content, message):
    with pytest.raises(UserError, match=f"sheet.csv: .*{message}"):
        sheet_of(tmp_path, content)
