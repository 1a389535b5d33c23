"""A file that is linked, packed, moved or edited gives its documents once, and loses none unasked."""

import gzip
import json
import shutil

import pytest
from corpus_support import build, contents, remove, rows, twenties, write_jsonl, write_lines
from inputs_support import tar_of

from annotator.corpus.checking.verify import verify
from annotator.corpus.feed import InputChanged
from annotator.corpus.reader import Corpus
from annotator.errors import UserError

A, B = list(twenties("a", 4).values()), list(twenties("b", 3).values())
STORY = "Pociąg do Gdańska odjechał dziś punktualnie z toru drugiego."


@pytest.fixture
def folder(tmp_path):
    write_lines(tmp_path / "in/2024/a.jsonl", A)
    write_lines(tmp_path / "in/2024/b.jsonl", B)
    (tmp_path / "in/2024/c.txt").write_text(STORY, "utf-8")
    return tmp_path / "in"


@pytest.fixture
def out(tmp_path, folder):
    build([folder], tmp_path / "out")
    return tmp_path / "out"


def assert_holds(out, texts):
    assert sorted(rows(out, "documents", "text")) == sorted(texts)
    assert verify(Corpus.open(out)) == []


def compress(path):
    path.with_name(path.name + ".gz").write_bytes(gzip.compress(path.read_bytes()))


def pack(folder, **changed):
    members = {
        f"2024/{path.name}": changed.get(path.stem, path.read_text("utf-8")) for path in folder.glob("2024/*")
    }
    (folder / "all.tar").write_bytes(tar_of(members))


def test_links_give_each_document_once(tmp_path, folder):
    (folder / "0-latest").symlink_to("2024")
    (folder / "hard.txt").hardlink_to(folder / "2024/c.txt")
    build([folder], out := tmp_path / "out")
    assert set(rows(out, "documents", "source")) == {"2024/a.jsonl", "2024/b.jsonl", "2024/c.txt"}
    assert build([folder / "0-latest"], out) == []
    assert build([folder / "hard.txt"], out) == []
    assert rows(out, "rejected") == []
    assert_holds(out, [*A, *B, STORY])


def test_compressed_and_renamed_files_keep_their_ids_and_shards(folder, out):
    before = contents(out)
    for name in ("a.jsonl", "c.txt"):
        compress(folder / "2024" / name)
        (folder / "2024" / name).unlink()
    (folder / "2024/b.jsonl").rename(folder / "other.jsonl")
    assert build([folder], out) == []
    shutil.rmtree(out / "documents")
    assert build([folder], out)
    assert contents(out) == before


def test_moved_and_edited_files_replace_their_documents(folder, out):
    ids = rows(out, "documents", "doc_id")
    shutil.move(folder / "2024", folder / "2025")
    (folder / "2025/a.jsonl").unlink()
    write_lines(folder / "2025/new name.jsonl", ["Poprawka.", *A[1:]])
    (folder / "2025/c.txt").write_text(story := STORY.replace("drugiego", "piątego"), "utf-8")
    with pytest.raises(UserError, match=r"a\.jsonl has changed, and is now .*new name\.jsonl.*--redo"):
        build([folder], out)
    build([folder], out, redo=True)
    assert_holds(out, ["Poprawka.", *A[1:], *B, story])
    assert rows(out, "documents", "doc_id") == ids


def test_new_files_under_the_names_of_deleted_ones_replace_nothing(folder, out):
    shutil.rmtree(folder / "2024")
    more = list(twenties("c", 4).values())
    write_lines(folder / "next/2024/a.jsonl", more)
    (folder / "next/2024/c.txt").write_text("Na stole leżała mapa.", "utf-8")
    build([folder], out)
    assert_holds(out, [*A, *B, STORY, *more, "Na stole leżała mapa."])


def test_a_packed_copy_adds_nothing_even_after_an_edit(tmp_path, folder):
    compress(folder / "2024/a.jsonl")
    build([folder], out := tmp_path / "out")
    assert rows(out, "rejected", "source", "reason") == [("2024/a.jsonl.gz", "copy")] * 4
    write_lines(folder / "2024/a.jsonl", ["Wstęp.", *A])
    build([folder], out, redo=True)
    assert_holds(out, ["Wstęp.", *A, *B, STORY])


def test_an_archive_takes_the_place_of_its_files(tmp_path, folder, out):
    pack(folder)
    shutil.move(folder / "2024", tmp_path / "2024")
    before = contents(out)
    build([folder], out)
    assert before.items() < contents(out).items()
    assert_holds(out, [*A, *B, STORY])
    pack(tmp_path, c="Inny tekst.", b=write_lines(tmp_path / "b.jsonl", [*B[:2], "Poprawka."]).read_text())
    (tmp_path / "all.tar").replace(folder / "all.tar")
    build([folder], out, redo=True)
    assert_holds(out, [*A, *B[:2], "Poprawka.", "Inny tekst."])


def test_a_copy_gives_what_the_corpus_lacks_of_a_file_that_is_gone(folder, out):
    pack(folder)
    build([folder], out)
    shutil.rmtree(folder / "2024")
    assert build([folder], out) == []
    (out / "documents/00000000.parquet").unlink()
    build([folder], out, redo=True)
    assert_holds(out, [*A, *B, STORY])


def test_one_member_of_a_deleted_archive_is_unpacked_and_edited(tmp_path, folder):
    pack(folder)
    build([folder / "all.tar"], out := tmp_path / "out")
    (folder / "all.tar").unlink()
    build([folder / "2024/b.jsonl"], out)
    build([write_lines(folder / "2024/b.jsonl", ["Poprawka.", *B[1:]])], out, redo=True)
    assert_holds(out, [*A, "Poprawka.", *B[1:], STORY])


def test_an_archive_with_a_removed_document_is_unpacked_and_edited(tmp_path, folder):
    pack(folder)
    build([folder / "all.tar"], out := tmp_path / "out")
    remove(out, "all.tar/2024/a.jsonl#1")
    (folder / "all.tar").unlink()
    write_lines(folder / "2024/b.jsonl", ["Poprawka.", *B[1:]])
    build([folder], out, redo=True)
    assert_holds(out, [*A[1:], "Poprawka.", *B[1:], STORY])


def test_joined_and_split_files(folder, out):
    for name in ("a", "b"):
        (folder / f"2024/{name}.jsonl").unlink()
    for number, texts in enumerate([A[:1], A[1:2], [*A[2:], *B]]):
        write_lines(folder / f"part{number}.jsonl", texts)
    build([folder], out, redo=True)
    assert_holds(out, [*A, *B, STORY])


def test_equal_answers_in_different_files_are_all_kept(tmp_path):
    write_lines(tmp_path / "in/1/survey.jsonl", ["Tak", "Nie", "Tak"])
    write_lines(tmp_path / "in/2/survey.jsonl", ["Nie", "Tak", "Nie"])
    for name in ("one.txt", "two.txt"):
        (tmp_path / "in" / name).write_text("Tak")
    build([tmp_path / "in"], tmp_path / "out")
    assert_holds(tmp_path / "out", ["Tak"] * 5 + ["Nie"] * 3)


@pytest.mark.parametrize(
    ("texts", "n_lost"),
    [
        ([], 4),
        (A[1:], 1),
        ([*A[1:], "Nowy."], 1),
        (["", *A[1:]], 1),
        ([None, *A[1:]], 1),
        (["x", "y", "z", "w"], 4),
    ],
    ids=["emptied", "deleted", "deleted and appended", "blanked", "spoilt", "replaced"],
)
def test_finished_documents_go_only_after_a_refusal_that_counts_them(folder, out, texts, n_lost):
    before = contents(out)
    write_lines(folder / "2024/a.jsonl", texts)
    with pytest.raises(UserError, match=rf"delete {n_lost} finished document.*--allow-loss"):
        build([folder], out, redo=True)
    assert contents(out) == before
    assert Corpus.open(out).finished
    build([folder], out, redo=True, allow_loss=True)
    assert_holds(out, [*(text for text in texts if text is not None), *B, STORY])


def test_a_copy_that_is_gone_does_not_pass_for_the_documents(folder, out):
    compress(folder / "2024/a.jsonl")
    build([folder], out)
    (folder / "2024/a.jsonl.gz").unlink()
    write_lines(folder / "2024/a.jsonl", [])
    with pytest.raises(UserError, match="delete 4 finished"):
        build([folder], out, redo=True)


def test_an_edit_that_takes_the_id_of_another_files_document_is_a_loss(tmp_path):
    first, second = (
        write_jsonl(tmp_path / "a.jsonl", {"a": A[0]}),
        write_jsonl(tmp_path / "b.jsonl", {"b": B[0]}),
    )
    build([first, second], tmp_path / "out", shard_chars=1)
    write_jsonl(first, {"b": A[0]})
    with pytest.raises(UserError, match=r"1 of b\.jsonl"):
        build([first], tmp_path / "out", redo=True)


def test_an_unfinished_job_whose_input_is_lost_keeps_what_it_has(tmp_path):
    source, out = write_lines(tmp_path / "a.jsonl", A), tmp_path / "out"
    build([source], out)
    for path in (*out.glob("*/00000001.parquet"), out / "job/shards/00000001.json"):
        path.unlink()
    source.write_text("")
    with pytest.raises(UserError, match="delete 2 finished"):
        build([source], out, redo=True)
    source.unlink()
    with pytest.raises(InputChanged, match=r"keep its finished documents.*--allow-loss"):
        build([], out)
    build([], out, allow_loss=True)
    assert_holds(out, A[:2])
    assert rows(out, "rejected", "source", "reason") == [("a.jsonl", "lost")] * 2
    build([write_lines(source, A)], out, redo=True)
    assert_holds(out, A)


def test_a_shard_is_redone_although_one_of_its_files_is_gone(tmp_path):
    gone, edited = tmp_path / "a.jsonl", write_lines(tmp_path / "b.jsonl", B)
    records = [{"id": "a", "text": A[0], "year": 1}, {"id": "a", "text": A[1]}, {"id": "b"}]
    gone.write_text("\n".join(map(json.dumps, records)))
    build([gone, edited], out := tmp_path / "out", shard_chars=1000)
    documents, rejects = rows(out, "documents"), rows(out, "rejected")
    gone.unlink()
    build([write_lines(edited, [*B[:2], "Poprawka."])], out, redo=True)
    assert (rows(out, "documents")[:-1], rows(out, "rejected")) == (documents[:-1], rejects)
    assert_holds(out, [A[0], *B[:2], "Poprawka."])


@pytest.mark.parametrize("usual", [{}, {"encoding": "utf-8"}])
def test_a_file_keeps_the_options_that_it_was_read_with(folder, out, usual):
    (folder / "old.txt").write_text("Gęś śpi", "windows-1250")
    write_lines(folder / "odd.dat", ["Jeden."])
    build([folder], out, **usual)
    build([folder / "old.txt"], out, encoding="windows-1250", redo=True)
    build([folder / "odd.dat"], out, format="jsonl", redo=True)
    assert build([folder], out, **usual) == []
    write_lines(folder / "odd.dat", ["Dwa."])
    compress(folder / "old.txt")
    (folder / "old.txt").unlink()
    build([folder], out, redo=True, **usual)
    assert_holds(out, [*A, *B, STORY, "Gęś śpi", "Dwa."])
