"""What `annotator run` says, and which model it takes, when it goes on with a corpus."""

import json
import shutil

import pytest
from corpus_support import contents, rows, write_lines
from faults_support import TINY, InlinePool, command, killed

from annotator.corpus.checking.verify import verify
from annotator.corpus.reader import Corpus
from annotator.errors import UserError
from annotator.model import folder as model_folder

TEXTS = [f"Ala ma {number} kotów." for number in range(6)]


def model_with(path, layers):
    shutil.copytree(TINY, path, dirs_exist_ok=True)
    card = json.loads((TINY / "card.json").read_text())
    (path / "card.json").write_text(json.dumps(card | {"layers": layers(card["layers"])}))
    return path


@pytest.fixture
def shipped(tmp_path, monkeypatch):
    """The package's models are the tiny one alone."""
    monkeypatch.setattr(model_folder, "SHIPPED", tmp_path / "models")
    return shutil.copytree(TINY, tmp_path / "models/tiny")


@pytest.fixture
def job(tmp_path):
    return "run", write_lines(tmp_path / "a.jsonl", TEXTS), "-o", tmp_path / "out", "--shard-chars", 20


@pytest.mark.parametrize("upgrade", ["changes the model", "retires the name"])
@pytest.mark.parametrize("repeats_the_name", [True, False])
def test_after_an_upgrade_a_job_goes_on_with_its_model(tmp_path, shipped, job, upgrade, repeats_the_name):
    command(*job, "--model", "tiny", "-o", tmp_path / "calm")
    assert killed(50, lambda: command(*job, "--model", "tiny"))
    assert 0 < len(Corpus.open(tmp_path / "out").shards) < 6
    model_with(shipped, lambda layers: layers[::-1]) if upgrade == "changes the model" else shutil.rmtree(
        shipped
    )
    command(*job, *["--model", "tiny"] * repeats_the_name)
    assert contents(tmp_path / "out") == contents(tmp_path / "calm")
    assert "Nothing to do" in command(*job, "--redo")


def test_the_newer_model_of_a_name_is_taken_only_with_redo(shipped, job):
    command(*job, "--model", "tiny")
    model_with(shipped, lambda layers: layers[::-1])
    assert "Annotated 6 shards" in command(*job, "--model", "tiny", "--redo")


def test_a_model_folder_that_was_trained_again_or_deleted(tmp_path, job):
    model = shutil.copytree(TINY, tmp_path / "mine")
    command(*job, "--model", model)
    model_with(model, lambda layers: layers[::-1])
    with pytest.raises(UserError, match="or leave out --model"):
        command(*job, "--model", model)
    shutil.rmtree(model)
    assert "Nothing to do" in command(*job, "--model", model)
    with pytest.raises(UserError, match="unknown model"):
        command(*job, "--model", "typo")


def test_a_corpus_without_a_copy_of_its_model_says_how_to_go_on(tmp_path, shipped, job):
    command(*job, "--model", "tiny")
    shutil.rmtree(tmp_path / "out/job/models")
    model_with(shipped, lambda layers: layers[::-1])
    for options in ([], ["--redo"], ["--model", "tiny"]):
        with pytest.raises(UserError, match=r"0\.2\.0 kept no copy.* --model FOLDER.*annotator/models/tiny"):
            command(*job, *options)
    assert "Nothing to do" in command(*job, "--model", TINY)
    assert "Nothing to do" in command(*job, "--model", "tiny")


def test_a_damaged_copy_is_replaced(tmp_path, job):
    command(*job, "--model", TINY)
    (copy,) = tmp_path.glob("out/job/models/*/weights.safetensors")
    copy.write_bytes(b"")
    assert "Nothing to do" in command(*job)
    assert copy.read_bytes() == (TINY / copy.name).read_bytes()


def test_a_lesser_model_takes_no_layer_unasked(tmp_path, job):
    command(*job, "--model", TINY)
    before = contents(tmp_path / "out")
    lesser = (
        "--model",
        model_with(tmp_path / "lesser", lambda _: ["sentences", "segments", "entities"]),
        "--redo",
    )
    with pytest.raises(UserError, match=r"from 6 finished documents: tag, lemma, .*ud\. Add --allow-loss"):
        command(*job, *lesser)
    assert contents(tmp_path / "out") == before
    assert len(list(tmp_path.glob("out/job/models/*"))) == 1
    assert "Annotated 6 shards" in command(*job, *lesser, "--allow-loss")


@pytest.mark.parametrize("n_rows", [2, 5])
def test_files_that_each_number_their_records_from_one(tmp_path, n_rows):
    for name, count in (("a", 2), ("b", n_rows)):
        lines = (f"{number},Tekst {name} {number}." for number in range(1, count + 1))
        (tmp_path / f"{name}.csv").write_text("\n".join(["id,text", *lines]))
    job = ("run", tmp_path / "a.csv", tmp_path / "b.csv", "-o", tmp_path / "out", "--model", TINY)
    for _ in range(2):
        with pytest.raises(UserError, match=r"b\.csv has other texts .* --prefix-ids --redo"):
            command(*job)
    command(*job, "--prefix-ids", "--redo")
    assert "Nothing to do" in command(*job)
    assert rows(tmp_path / "out", "documents", "doc_id")[:4] == ["a.csv:1", "a.csv:2", "b.csv:1", "b.csv:2"]
    assert rows(tmp_path / "out", "rejected") == []


def test_a_later_dump_with_the_same_records_is_no_fault(tmp_path):
    for count in (2, 3):
        (tmp_path / f"{count}.csv").write_text(
            "id,text\n" + "".join(f"{n},Tekst {n}.\n" for n in range(count))
        )
    assert "repeated_id: 2" in command("run", tmp_path / "*.csv", "-o", tmp_path / "out", "--model", TINY)


def test_lines_appended_during_the_run_are_reported(tmp_path, job, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(InlinePool, "close", lambda _: write_lines(tmp_path / "a.jsonl", [*TEXTS, "Nowy."]))
        with pytest.raises(UserError, match=r"a\.jsonl changed during the run.*--redo"):
            command(*job, "--model", TINY)
    command(*job, "--redo")
    assert rows(tmp_path / "out", "documents", "text") == [*TEXTS, "Nowy."]


def test_dropped_annotation_is_reported_and_given_segments_outlive_their_file(tmp_path):
    source, out = tmp_path / "a.conllu", tmp_path / "out"
    line = "1\tNowy Targ\t{}\t_\t_\t_\t_\t_\t_\t_\n\n"
    source.write_text(line.format("_"))
    assert "not kept" not in command("run", source, "-o", tmp_path / "plain", "--model", TINY)
    source.write_text(line.format("Nowy Targ"))
    assert "The annotation in 'a.conllu' is not kept" in command("run", source, "-o", out, "--model", TINY)
    before = contents(out)
    source.unlink()
    (out / "job/shards/00000000.json").unlink()
    assert "Annotated 1 shard" in command("run", "-o", out)
    assert contents(out) == before


def test_long_runs_of_accents_pass_verification(tmp_path):
    source = write_lines(tmp_path / "a.jsonl", ["a" + "\u0301\u0323" * count for count in (15, 16, 40)])
    command("run", source, "-o", tmp_path / "out", "--model", TINY)
    assert verify(Corpus.open(tmp_path / "out")) == []
