import gzip
import json
import os
import shutil

import pyarrow.parquet as pq
import pytest
from exports_support import CAT, document, make_corpus, sentence
from support import annotator

from annotator.columns import TOKENS
from annotator.errors import UserError
from annotator.exports import FORMATS
from annotator.exports.formats.base import field_names
from annotator.exports.formats.conllu import Conllu
from annotator.exports.formats.cwb import Cwb
from annotator.exports.job import export
from annotator.exports.selection import Selection
from annotator.plumbing import output
from annotator.treebanks.reading import read_treebank


def contents(path):
    files = [path] if path.is_file() else [file for file in path.rglob("*") if file.is_file()]
    return {file.relative_to(path): file.read_bytes() for file in files}


@pytest.mark.parametrize("format_name", FORMATS)
def test_the_size_of_batches_changes_nothing(format_name, mixed, exported, tmp_path):
    summary = export(mixed, format_name, tmp_path / "out")
    assert contents(summary.path) == contents(exported(format_name))
    assert (summary.counts["segments"], summary.counts["constituents"]) == (318, 699)


def test_the_command_with_two_workers_keeps_the_order(mixed, exported, tmp_path):
    result = annotator(
        "export", mixed, "--format", "NEGRA", "--output", tmp_path / "a" / "out", "--workers", 2
    )
    assert result.returncode == 0, result.stderr
    assert "43 sentences, 318 segments, 699 constituents" in result.stdout
    assert "318 of 318 segments" in result.stderr
    assert "documents with no segments were left out: 1" in result.stderr
    assert sorted(path.name for path in (tmp_path / "a").iterdir()) == [".out.checksums", "out"]
    assert (tmp_path / "a" / "out").read_bytes() == exported("negra").read_bytes()


def test_a_compressed_file_has_its_header_and_footer(mixed, exported, tmp_path):
    path = export(mixed, "tiger", tmp_path / "trees.xml.gz").path
    assert gzip.decompress(path.read_bytes()) == exported("tiger").read_bytes()


def test_a_mistake_gets_one_line(mixed, tmp_path):
    result = annotator(
        "export", mixed, "--format", "cwb", "--output", tmp_path / "out", "--where", "gnere=news"
    )
    assert result.returncode == 1
    assert result.stderr.splitlines()[-1].startswith(
        "Error: no document has the field 'gnere'; there are genre"
    )
    assert result.stderr.count("\n") == 1
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        (["genre=news"], ["plain"]),
        (["genre=prose", "year>=2006"], ["random6", "random7"]),
        (["year=2001", "year=2017"], ["plain", "random1"]),
        (["doc_id~^random[12]$"], ["random1", "random2"]),
    ],
)
def test_documents_are_selected_by_metadata(where, expected, mixed, tmp_path):
    summary = export(mixed, "conllu", tmp_path / "out", where=where)
    assert [one.document for one in read_treebank(summary.path) if one.starts_document] == expected
    assert summary.counts["documents"] == len(expected)


@pytest.mark.parametrize(
    ("condition", "value", "holds"),
    [
        ("x = Łódź", "Ło\u0301dz\u0301", True),
        ("x==a=b", "a=b", True),
        ("x=2017", 2017.0, True),
        ("x=7", "007", False),
        ("x=true", True, True),
        ("x=b", ["a", "b"], True),
        ("x!=b", ["a", "b"], False),
        ("x!=b", None, True),
        ("x=", None, True),
        ("x<10", "9", True),
        ("x<10", None, False),
        ("x<=2017", "2017-05-03", True),
        ("x>2017", "2017-05-03", False),
        ("x<2017-06", "2017-05-03", True),
        ("x>=2017-06-01", 2018, True),
    ],
)
def test_conditions(condition, value, holds):
    assert Selection([condition]).accepts({"x": value}) == holds


def test_source_is_the_input_file_whatever_the_metadata_hold(tmp_path):
    documents = [document("a", [[CAT]], {"source": "wiki"}), document("b", [[CAT]])]
    corpus = make_corpus(tmp_path / "corpus", [documents])
    [file] = set(pq.read_table(corpus / "documents")["source"].to_pylist())

    def selected(condition):
        path = export(corpus, "conllu", tmp_path / "out", where=[condition]).path
        return [one.document for one in read_treebank(path)]

    assert selected(f"source={file}") == ["a", "b"]
    assert (selected("metadata.source=wiki"), selected("metadata.source!=wiki")) == (["a"], ["b"])
    with pytest.raises(UserError, match=r"write metadata\.source"):
        selected("source!=wiki")


def test_a_date_that_cannot_be_ordered_is_not_guessed():
    with pytest.raises(UserError, match=r"cannot be decided for the value '03\.05\.2017'"):
        Selection(["date>=2015"]).accepts({"date": "03.05.2017"})


def test_fields_get_different_names():
    names = field_names(["Tytuł", "tytul", "2nd", "id", "日付", "題名"])
    assert list(names.values()) == ["tytul_2", "tytul", "field_2nd", "id_2", "field", "field_2"]
    alike = field_names(chr(0x4E00 + number) for number in range(20_000))
    assert list(alike.values()) == ["field", *(f"field_{number}" for number in range(2, 20_001))]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"where": ["genre"]}, "write FIELD=VALUE"),
        ({"where": ["genre~("]}, "not a regular expression"),
        ({"where": ["genre=poem"]}, "no document with text meets"),
        ({"fields": ["autor"]}, "no document has the field 'autor'"),
        ({"scheme": "pdb"}, "--scheme does not apply"),
        ({"name": "My $(x)"}, "such as my_x"),
    ],
)
def test_wrong_options(options, message, mixed, tmp_path):
    with pytest.raises(UserError, match=message):
        export(mixed, "cwb", tmp_path / "out", **options)


@pytest.mark.parametrize("kind", [Conllu, Cwb])
def test_a_lost_line_is_noticed_and_the_earlier_export_stays(kind, mixed, tmp_path, monkeypatch):
    name = kind.__name__.lower()
    before = contents(export(mixed, name, tmp_path / "out", where=["genre=news"]).path)
    render = kind.render

    def lossy(self, batch):
        return b"".join(
            line for line in bytes(render(self, batch)).splitlines(True) if "żółw\t".encode() not in line
        )

    monkeypatch.setattr(kind, "render", lossy)
    with pytest.raises(UserError, match=r"shard 2 has \d+ \w+, and its export"):
        export(mixed, name, tmp_path / "out")
    assert contents(tmp_path / "out") == before
    assert [path.name for path in tmp_path.iterdir() if path.suffix != ".checksums"] == ["out"]


def test_only_an_untouched_export_is_replaced(mixed, tmp_path):
    folder = export(mixed, "cwb", tmp_path / "out").path
    export(mixed, "manatee", folder, where=["genre=news"])
    assert not list(folder.glob("*.vrt"))
    assert json.loads((folder / "export.json").read_text())["counts"]["documents"] == 1
    (folder / "encode.sh").rename(folder / "notes.txt").write_text("mine")
    for format_name, target, message in [
        ("cwb", folder, r"2 files are changed, new or gone \(encode.sh, \.\.\.\).*--overwrite"),
        ("conllu", folder / "notes.txt", "1 file is unedited.*--overwrite"),
        ("cwb", mixed, "files that no export wrote"),
        ("conllu", folder, "not a regular file"),
        ("cwb", folder / "notes.txt", "is a file"),
        ("conllu", mixed / "tokens" / "00000000.parquet", "the corpus's own files"),
    ]:
        with pytest.raises(UserError, match=message):
            export(mixed, format_name, target)
    assert (folder / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize("format_name", FORMATS)
def test_an_edit_is_lost_only_by_asking(format_name, mixed, tmp_path):
    def again(**options):
        return export(mixed, format_name, tmp_path / "out", where=["genre=news"], **options).path

    path = again()
    written = contents(again())
    edited = path / max(name for name, content in written.items() if b"Kowalski" in content)
    edited.write_bytes(edited.read_bytes().replace(b"Kowalski", b"Kowalska"))
    corrected = contents(path)
    with pytest.raises(UserError, match=r"1 file is changed.*--overwrite"):
        again()
    assert contents(path) == corrected
    assert contents(again(overwrite=True)) == written


def test_an_edit_made_during_the_export_is_kept(mixed, tmp_path):
    path = export(mixed, "conllu", tmp_path / "out").path
    with pytest.raises(UserError, match="1 file is changed"):
        export(mixed, "conllu", path, progress=lambda *_: path.write_text("mine"))
    assert path.read_text() == "mine"


def test_overwrite_deletes_no_other_folder_and_no_corpus(mixed, tmp_path):
    folder = export(mixed, "cwb", tmp_path / "out").path
    corpus = shutil.copytree(mixed, folder / "corpus")
    for target, message in [(tmp_path, "files that no export wrote"), (folder, "the corpus itself")]:
        with pytest.raises(UserError, match=message):
            export(corpus, "cwb", target, overwrite=True)


def test_an_export_flushes_its_own_files_and_no_others(mixed, tmp_path, monkeypatch):
    flushed = set()
    monkeypatch.delattr(os, "sync")
    monkeypatch.setattr(os, "fsync", lambda descriptor: flushed.add(os.fstat(descriptor).st_ino))
    folder = export(mixed, "tei", tmp_path / "out").path
    assert flushed == {path.stat().st_ino for path in (tmp_path, folder, *folder.rglob("*"))}


def test_one_export_at_a_time_and_a_killed_one_is_cleared(mixed, tmp_path):
    with output.staging(tmp_path / "out"), pytest.raises(UserError, match="another export"):
        export(mixed, "cwb", tmp_path / "out")
    leftover = tmp_path / ".out.partial" / "new" / "00000009.vrt"
    leftover.parent.mkdir(parents=True)
    leftover.write_text("half")
    export(mixed, "cwb", tmp_path / "out")
    assert not list(tmp_path.rglob("00000009.vrt"))


def test_an_unfinished_corpus_must_be_asked_for(mixed, tmp_path):
    corpus = shutil.copytree(mixed, tmp_path / "corpus")
    (corpus / "job" / "shards" / "00000002.json").unlink()
    with pytest.raises(UserError, match="--unfinished"):
        export(corpus, "conllu", tmp_path / "out")
    assert export(corpus, "conllu", tmp_path / "out", unfinished=True).counts["documents"] == 2


def test_a_table_that_lost_rows_is_refused(mixed, tmp_path):
    corpus = shutil.copytree(mixed, tmp_path / "corpus")
    path = corpus / "tokens" / "00000000.parquet"
    pq.write_table(pq.read_table(path)[:10], path)
    with pytest.raises(UserError, match="annotator verify"):
        export(corpus, "conllu", tmp_path / "out")


@pytest.mark.parametrize(
    ("heads", "change", "message"),
    [([0, 3, 2], {}, "cycle"), ([0, 1, 9], {}, "outside"), ([0, 1, 1], {"attach_to": "VP"}, "lacks")],
)
def test_a_broken_tree_is_named(heads, change, message, tmp_path):
    rows = sentence("abc", heads)
    rows[2] |= change
    corpus = make_corpus(tmp_path / "corpus", [[document("d", [[CAT, rows]])]])
    with pytest.raises(UserError, match=f"document d, sentence 2: .*{message}"):
        export(corpus, "cwb", tmp_path / "out")


@pytest.mark.parametrize("format_name", ["conllu", "cwb", "manatee", "blacklab", "tei"])
@pytest.mark.parametrize("layers", [[], ["ne"], ["tag", "ud_head", "ud_relation"]])
def test_a_model_with_few_layers(format_name, layers, tmp_path):
    without = set(TOKENS.names[TOKENS.names.index("lemma") :]) - set(layers)
    corpus = make_corpus(tmp_path / "corpus", [[document("d", [[CAT]])]], without)
    summary = export(corpus, format_name, tmp_path / "out")
    assert (summary.counts["segments"], summary.counts["entities"]) == (5, 3 * ("ne" in layers))
    written = b"".join(contents(summary.path).values())
    assert b"Kowalski" in written
    assert b"head_lemma" not in written
