"""What a comparison matches. Regular expressions mean what they do in PCRE with Unicode properties."""

import duckdb
import pyarrow as pa
import pytest

from annotator.search.database import connect, is_set, satisfies
from annotator.search.parsing import parse

WORDS = ["Żółw", "żółw", "ŁÓDŹ", "kot", "kota", "12", "٣", "a_1", ".", "+", "\\", '"', "]", "';--", "a b"]
FEATURES = ["Case=Gen|Number=Sing", "Case=Nom", "_"]


@pytest.fixture(scope="module")
def database():
    with connect() as database:
        yield database


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ('"kot|ół"', ["kot"]),
        ('"żÓŁw|łódź"%c', ["Żółw", "żółw", "ŁÓDŹ"]),
        ('"z\u0307o\u0301łw"', ["żółw"]),
        ('"zołw|LODZ"%cd', ["Żółw", "żółw"]),
        (r'"\w{4}"', ["Żółw", "żółw", "ŁÓDŹ", "kota"]),
        (r'"[^\W\d]{3}"', ["kot"]),
        (r'"\d+"', ["12", "٣"]),
        (r'"\S\s\S"', ["a b"]),
        (r'"\W"', [".", "+", "\\", '"', "]"]),
        ('"[[:upper:]][[:lower:]]+"', ["Żółw"]),
        (r'"\p{Lu}+"%c', ["ŁÓDŹ"]),
        ('"[]+[(?=]"', ["+", "]"]),
        (r'"\\|\"|\ż.*"', ["żółw", "\\", '"']),
        (r'"\Q.\E"', ["."]),
        ('[word=="."]', ["."]),
        (r'"\\"%l', ["\\"]),
        ('"\';--"', ["';--"]),
        ('[feats="Number=.*|_"]', ["Case=Gen|Number=Sing", "_"]),
        ('[feats="Case.*Sing"]', ["Case=Gen|Number=Sing"]),
        ('[feats contains ".{1,8}"]', ["Case=Gen|Number=Sing", "Case=Nom"]),
    ],
)
def test_a_comparison(database, query, expected):
    comparison = parse(query).pattern.condition
    has_sets = is_set(None, comparison.attribute)
    values = pa.array(FEATURES if has_sets else WORDS)
    assert values.filter(satisfies(database, comparison, values, is_set=has_sets)).to_pylist() == expected


def test_duckdb_reaches_no_file_and_no_extension(database):
    names = ("autoinstall_known_extensions", "autoload_known_extensions", "enable_external_access")
    assert [database.execute("SELECT current_setting(?)", [name]).fetchone()[0] for name in names] == [
        False
    ] * 3
    with pytest.raises(duckdb.PermissionException):
        database.execute("FROM read_text(?)", [__file__])
