"""`annotator update`: other models, layers and dictionaries, and the move from format 1."""

import itertools
import json
import shutil
from functools import partial
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from corpus_support import contents, rows, write_jsonl
from faults_support import TINY, command, killed, other_model
from updating_support import TEXTS, assert_sound, metadata, run, sentences_of, without

from annotator.corpus.reader import Corpus
from annotator.errors import UserError
from annotator.exports.job import export

SAMPLES = Path(__file__).parent


@pytest.fixture
def out(tmp_path):
    run(tmp_path)
    return tmp_path / "out"


@pytest.fixture(scope="module")
def other(tmp_path_factory):
    return other_model(tmp_path_factory.mktemp("models") / "other")


def after_each_kill(start, *arguments):
    """Copies of a corpus, on which the command was killed before its first rename, its second, and so on."""
    for step in itertools.count():
        copy = shutil.copytree(start, start.with_name(f"killed{step}"))
        if not killed(step, partial(command, "update", copy, *arguments), ["move"]):
            assert step > 5
            return
        yield copy


def test_a_new_model_gives_without_inputs_what_a_new_run_would(tmp_path, other):
    source = tmp_path / "in"
    write_jsonl(source / "texts.jsonl", {"a": "Ala ma\nkota i psa", "b": " "})
    words = "".join(
        f"{number}\t{form}" + "\t_" * 8 + "\n" for number, form in ((1, "Nowy Targ"), (2, "zrobiłem"))
    )
    (source / "given.conllu").write_text(words)
    (source / "bad.jsonl").write_text('{"text": "Dobry."}\n{zły\n')
    run(tmp_path, "--lines", "sentences")
    command(
        "run", source, "-o", tmp_path / "new", "--model", other, "--shard-chars", 80, "--lines", "sentences"
    )
    shutil.rmtree(source)
    assert "Annotated 1 shard" in command("update", tmp_path / "out", "--model", other)
    assert contents(tmp_path / "out") == contents(tmp_path / "new")
    assert sentences_of(tmp_path / "out", "a") == ["Ala|ma", "kota|i|psa"]
    assert sentences_of(tmp_path / "out", "given.conllu#1") == ["Nowy Targ|zrobiłem"]
    assert "Nothing to do" in command("update", tmp_path / "out", "--model", other)


def test_one_layer_is_replaced_and_later_runs_keep_to_that(tmp_path, out, other):
    before = rows(out, "tokens")
    command("update", out, "--model", other, "--layers", "Entities")
    assert without(rows(out, "tokens"), "ne") == without(before, "ne")
    assert rows(out, "tokens", "ne") == [row["ne"].replace("Name", "Other") for row in before]
    assert "  entities: other (" in command("status", out)
    named = json.loads(pq.read_metadata(out / "tokens/00000000.parquet").metadata[b"annotator.layers"])
    assert {layer: maker["name"] for layer, maker in named.items()} == {"entities": "other"}

    assert "Nothing to do" in run(tmp_path, "--model", TINY, "--redo")
    write_jsonl(tmp_path / "in/more.jsonl", {"d": "Anna Nowak mieszka w Krakowie."})
    run(tmp_path)
    assert {"Other" in type_ for type_ in rows(out, "entities", "type")} == {True}
    assert "d" in rows(out, "entities", "doc_id")
    assert not any(relation.endswith("_other") for relation in rows(out, "tokens", "relation"))
    assert_sound(out)

    command("update", out, "--model", TINY)
    assert rows(out, "tokens")[: len(before)] == before


def test_redo_annotates_again_with_the_same_model_and_resumes(tmp_path, out):
    before = rows(out, "tokens")
    assert "add --redo" in command("update", out)
    assert killed(5, partial(command, "update", out, "--redo"), ["move"])
    assert len(Corpus.open(out).shards) == 1
    assert "Annotated 1 shard" in command("update", out, "--redo")
    assert "2 of 2 shards: entities" in command("update", out, "--redo", "--layers", "entities")
    assert "Nothing to do" in run(tmp_path, "--model", TINY, "--redo")
    assert rows(out, "tokens") == before


def test_what_would_spoil_other_layers_is_refused(tmp_path, out, other):
    before, lesser = contents(out), other_model(tmp_path / "lesser", ["sentences", "segments", "entities"])
    for options, message in [
        (["--model", other, "--layers", "dependencies"], "add spines to --layers"),
        (["--model", other, "--layers", "segments"], "leave out --layers"),
        (["--model", other, "--layers", "nouns"], "unknown layer 'nouns'"),
        (["--model", lesser, "--layers", "tag"], "lesser has no layer tag"),
        (["--model", lesser], "Add --allow-loss"),
    ]:
        with pytest.raises(UserError, match=message):
            command("update", out, *options)
    assert contents(out) == before
    assert Corpus.open(out).finished


def test_a_killed_update_is_never_read_as_finished_and_any_job_resumes_it(tmp_path, other):
    write_jsonl(tmp_path / "in/texts.jsonl", {"a": TEXTS["a"]})
    run(tmp_path)
    shutil.rmtree(tmp_path / "in")
    out, options = tmp_path / "out", ("--model", other, "--layers", "entities")
    calm = shutil.copytree(out, tmp_path / "calm")
    command("update", calm, *options)
    for step, copy in enumerate(after_each_kill(out, *options)):
        if Corpus.open(copy).finished:
            assert contents(copy) in (contents(out), contents(calm))
            continue
        with pytest.raises(UserError, match="unfinished"):
            export(copy, "conllu", tmp_path / "export.conllu")
        goes_back = step % 2
        command("update", copy, "--model", TINY) if goes_back else command("run", "-o", copy)
        assert contents(copy) == contents(out if goes_back else calm)


def test_a_dictionary_is_kept_checked_and_replaced(tmp_path):
    path, out = tmp_path / "words.tsv", tmp_path / "out"
    path.write_text("kota\tKOT\tsubst:sg:zzz\n")
    with pytest.raises(UserError, match="line 1: unknown tag"):
        run(tmp_path, "--dictionary", path)
    assert not out.exists()
    path.write_text("kota\tKOT\n")
    run(tmp_path, "--dictionary", path)
    path.write_text("kota\tKOCUR\n")
    with pytest.raises(UserError, match=r"--dictionary has other entries.*--redo"):
        run(tmp_path, "--dictionary", path)
    write_jsonl(tmp_path / "in/more.jsonl", {"d": "Mam kota."})
    run(tmp_path)

    def lemmas():
        return [lemma for token, lemma in rows(out, "tokens", "token", "lemma") if token == "kota"]

    assert lemmas() == ["KOT", "KOT"]
    command("update", out, "--dictionary", path, "--layers", "lemma")
    assert lemmas() == ["KOCUR", "KOCUR"]
    assert "Nothing to do" in run(tmp_path, "--dictionary", path)
    path.write_text("")
    command("update", out, "--dictionary", path)
    assert not {"KOT", "KOCUR"} & set(lemmas())
    assert list(out.glob("job/dictionaries/*")) == []


@pytest.mark.parametrize("sample", ["format_1", "removed_by_id", "with_digests"])
def test_format_1_is_migrated_with_neither_inputs_nor_model(tmp_path, sample):
    out = shutil.copytree(SAMPLES / sample / "corpus", tmp_path / "out")
    before = {table: rows(out, table) for table in ("tokens", "documents", "rejected")}
    (shard, *_) = Corpus.open(out).shards
    entities = shard.read("entities").to_pylist()
    assert shard.read("tokens", ["normal"])[0].to_pylist() == [row["token"] for row in before["tokens"]]
    assert "Rewrote 1 shard, with no annotating" in command("update", out)
    for table, old in before.items():
        assert rows(out, table, *old[0]) == [tuple(row.values()) for row in old]
    assert rows(out, "tokens", "normal", "corrected") == [(row["token"], False) for row in before["tokens"]]
    assert rows(out, "entities") == entities
    assert set(rows(out, "documents", "given_segments")) == {None}
    assert [path.name for path in out.glob("job/annotator-*")] == ["annotator-format-2"]
    assert_sound(out)


def test_a_migration_survives_a_kill_at_each_step_and_a_takedown_then(tmp_path):
    start = shutil.copytree(SAMPLES / "removed_by_id/corpus", tmp_path / "start")
    doc_id, calm = rows(start, "documents", "doc_id")[0], shutil.copytree(start, tmp_path / "calm")
    command("update", calm)
    command("remove", calm, doc_id)
    for copy in after_each_kill(start):
        command("remove", copy, doc_id)
        assert doc_id not in rows(copy, "tokens", "doc_id") + rows(copy, "entities", "doc_id")
        command("update", copy)
        for table in ("tokens", "entities", "documents", "rejected"):
            assert rows(copy, table) == rows(calm, table)
        assert_sound(copy)


def test_a_corpus_of_format_1_grows_in_its_own_format(tmp_path):
    folder = shutil.copytree(SAMPLES / "with_digests", tmp_path / "copy")
    out, more = folder / "corpus", write_jsonl(tmp_path / "more.jsonl", {"x": "Żółw śpi."})
    with pytest.raises(UserError, match="`annotator update` on it first"):
        command("run", more, "-o", out, "--set", "genre=prasa")
    assert "It has format 1" in command("run", more, "-o", out)
    assert len({tuple(pq.read_schema(path).names) for path in out.glob("tokens/*")}) == 1
    assert not (out / "entities").exists()
    assert_sound(out)
    command("update", out)
    assert rows(out, "documents", "doc_id", "duplicate_of")[-1] == ("x", "a.jsonl#1")


def test_what_0_2_0_could_not_read_is_no_change_until_redo(tmp_path):
    """Never regenerate these files. 0.2.0 has planned a README.md and a TEI utterance, and done no shard."""
    folder = shutil.copytree(SAMPLES / "later_formats", tmp_path / "copy")
    out = folder / "corpus"
    job = "run", folder / "in", "-o", out, "--model", TINY
    assert "unknown_format: 1" in command(*job)
    command("update", out)
    assert "Nothing to do" in command(*job)
    command(*job, "--redo")
    speakers = dict(rows(out, "documents", "source", "speakers"))
    assert speakers == {"README.md": None, "a.txt": None, "b.xml": [{"start": 0, "end": 12, "name": "Ala"}]}
    assert_sound(out)


def test_a_stored_corpus_of_format_2_opens_and_goes_on(tmp_path):
    """Never regenerate these files. They lack the copy of their model, which is the tiny one."""
    folder = shutil.copytree(SAMPLES / "format_2", tmp_path / "copy")
    out = folder / "corpus"
    assert_sound(out)
    assert "Nothing to do" in command("run", folder / "in", "-o", out, "--model", TINY)
    assert "Annotated 1 shard" in command("update", out, "--redo")
    assert metadata(out)["a"] == {"genre": "prasa", "rok": 1998, "folder": "in"}
    assert rows(out, "documents", "doc_id", "duplicate_of", "speakers") == [
        ("a", None, None),
        ("c", "a", None),
        ("b.xml#1", None, [{"start": 0, "end": 12, "name": "Ala"}]),
        ("c.conllu#1", None, None),
    ]
    assert {("Ania", True), ("KOT", False)} <= set(rows(out, "tokens", "lemma", "corrected"))
    assert sentences_of(out, "c.conllu#1") == ["Nowy Targ|śpi"]
    assert_sound(out)
