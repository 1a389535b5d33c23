import random
import re
from itertools import islice

import duckdb
import pyarrow as pa
import pytest
from support import ROOT

from annotator.columns import TOKENS
from annotator.names.table import ENTITIES, base_forms, entity_rows
from annotator.sentences.table import to_sentences
from annotator.trees.entities import to_labels

TEXT = (
    "Anna Nowak pracuje w Muzeum  Narodowym w Krakowie. Polski rząd rozmawia z Unią Europejską. "
    "Rada wyjechała do Unii Europejskiej."
)


@pytest.fixture(scope="module")
def tokens(fast):
    return fast.annotate([TEXT, "Nic tu nie ma."], ["a", "b"])


def test_rows_point_into_the_text_outermost_first(tokens):
    table = entity_rows(tokens, polish=True)
    rows = table.to_pylist()
    assert table.schema == ENTITIES
    assert [row["type"] for row in rows[:3]] == ["persName", "persName.forename", "persName.surname"]
    assert all(TEXT[row["start"] : row["end"]].split() == row["text"].split(" ") for row in rows)
    museum = next(row for row in rows if row["text"].startswith("Muzeum"))
    assert (museum["sentence"], museum["first_position"], museum["last_position"]) == (1, 5, 8)
    assert museum["base"] == "Muzeum Narodowe w Krakowie"
    assert {row["base"] for row in rows if row["derived"]} - {"europejski"} == {"polski"}


def test_the_documented_query_finds_the_commonest_organisation(tokens, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "corpus/entities").mkdir(parents=True)
    duckdb.from_arrow(pa.table(entity_rows(tokens, polish=True))).to_parquet("corpus/entities/0.parquet")
    query = re.findall(r"```sql\n(.*?)```", (ROOT / "docs/entities.md").read_text("utf-8"), re.DOTALL)[0]
    assert duckdb.sql(query).fetchall()[0] == ("Unia Europejska", 2, 1)


@pytest.mark.parametrize("layers", [["normal"], ["lemma", "tag"], ["head", "relation"]])
def test_a_missing_column_is_a_null_one(tokens, layers):
    nulled = tokens
    for name in layers:
        field = TOKENS.field(name)
        nulled = nulled.set_column(nulled.column_names.index(name), field, pa.nulls(len(tokens), field.type))
    rows = entity_rows(tokens.drop_columns(layers), polish=True)
    assert rows == entity_rows(nulled, polish=True)
    assert rows["base"].to_pylist().count("Unia Europejska") == 2


def test_rows_with_no_entities(tokens):
    for rows in (tokens[:0], tokens[-3:], tokens.drop_columns("ne")):
        assert entity_rows(rows, polish=True) == pa.RecordBatch.from_pylist([], ENTITIES)


def random_rows(chance, n_sentences):
    forms = [
        "Unii",
        "ul",
        ".",
        "-",
        "--",
        "'",
        "„",
        "i",
        "z",
        "Pod",
        "Jana",
        "Kaczyńskich",
        "PiS-u",
        "-u",
        "A-",
        "É",
        "İ",
        "ß",
        "5",
        "maja",
        "II",
        "ego",
        "Ą",
        "�",
        "Zielonych",
        "Zarządzań",
        "ZARZĄDZANIU",
        "polsko",
        "Głównej",
        "Niemcy",
        "gmin",
        "św",
        "a-b-c",
        "Kennedy'ego",
        "ów",
        "Ów",
        "owiec",
        "ski",
    ]
    tags = [
        "subst:sg:gen:m1",
        "subst:pl:gen:m1",
        "subst:sg:nom:f",
        "subst:pl:loc:n:pt",
        "adj:sg:gen:f:pos",
        "adj:pl:inst:m1:pos",
        "adja",
        "brev:pun",
        "prep:gen",
        "interp",
        "NOUN",
        "subst",
        "adj",
        "depr:pl:voc:m2",
        "ger:pl:gen:n:imperf:aff",
    ]
    types = [
        "persName",
        "persName.surname",
        "orgName",
        "geogName",
        "placeName.settlement",
        "placeName.country",
        "date",
        "PER",
    ]
    rows = []
    for number in range(1, n_sentences + 1):
        length = chance.choice([1, 1, 2, 3, 5, 8]) if number > 1 else 300
        starts = [0, *(chance.randrange(length) for _ in range(2))]
        spans = [(start, chance.randint(start + 1, length), chance.choice(types)) for start in starts]
        for position, label in enumerate(to_labels(spans, length), 1):
            rows.append(
                {
                    "doc_id": "d",
                    "paragraph": 1,
                    "sentence": number,
                    "position": position,
                    "start": 0,
                    "end": 1,
                }
                | {"token": chance.choice(forms), "space_after": chance.random() < 0.7, "ne": label}
                | {"lemma": chance.choice([*forms, None]), "tag": chance.choice([*tags, None])}
                | {"head": chance.randint(0, length)}
            )
    return pa.Table.from_pylist(rows, TOKENS)


@pytest.mark.parametrize("polish", [True, False])
def test_any_rows_give_what_their_sentences_give_alone(polish):
    tokens = random_rows(random.Random(0), 1000)
    found = entity_rows(tokens, polish=polish).to_pylist()
    assert all(row["base"] for row in found)
    expected = [
        (sentence.number, entity.start + 1, entity.end, entity.type, *base)
        for sentence in islice(to_sentences(tokens), 60)
        for entity, base in zip(sentence.entities(), base_forms(sentence, polish=polish), strict=True)
    ]
    columns = ("sentence", "first_position", "last_position", "type", "base", "derived")
    assert [tuple(row[name] for name in columns) for row in found if row["sentence"] <= 60] == expected
