import io
import os
import pickle

import pytest
from inputs_support import documents, items, outline, tar_of, tei, tei_header, write
from pyarrow import fs

from annotator.errors import UserError
from annotator.inputs import ReadOptions, discover, discovery, read
from annotator.plumbing.settings import validate


@pytest.fixture
def tree(tmp_path):
    for name in ("b.txt", "a.txt", "sub/c.TXT", "sub/deep/d.txt", "sub/e.jsonl", "[x]/f.txt"):
        write(tmp_path / name, name)
    return tmp_path


def names(*inputs, **settings):
    return [source.name for source in discover(inputs, **settings)]


def test_inputs_keep_their_order_and_each_file_is_listed_once(tree):
    assert names(tree / "sub", tree) == ["c.TXT", "deep/d.txt", "e.jsonl", "[x]/f.txt", "a.txt", "b.txt"]


@pytest.mark.parametrize("remote", [False, True])
@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("*.txt", ["a.txt", "b.txt"]),
        ("**/*.txt", ["[x]/f.txt", "a.txt", "b.txt", "sub/deep/d.txt"]),
        ("s?b/*", ["sub/c.TXT", "sub/deep/d.txt", "sub/e.jsonl"]),
        ("sub/**", ["c.TXT", "deep/d.txt", "e.jsonl"]),
        ("sub/", ["c.TXT", "deep/d.txt", "e.jsonl"]),
        ("[x]/*.txt", ["f.txt"]),
        ("[ab].txt", ["a.txt", "b.txt"]),
    ],
)
def test_globs_on_any_file_system(tree, pattern, expected, remote, monkeypatch):
    if remote:
        bucket = fs.SubTreeFileSystem(str(tree.parent), fs.LocalFileSystem())
        monkeypatch.setattr(discovery, "resolve", lambda uri: (bucket, uri.removeprefix("s3://")))
        sources = discover([f"s3://{tree.name}/{pattern}"])
        assert sources[0].location.startswith(f"s3://{tree.name}/")
    else:
        sources = discover([f"{tree}/{pattern}"])
    assert [source.name for source in sources] == expected
    assert outline(read(pickle.loads(pickle.dumps(sources[0]))))[0].endswith(expected[0])


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("absent.txt", "no such file"),
        ("absent/*.txt", "no such file"),
        ("*.csv", "no file matches"),
        ("empty", "holds no files"),
        ("office", "--format"),
        ("office/a.pptx", "--format"),
    ],
)
def test_an_input_with_nothing_to_read_is_an_error(tmp_path, name, message):
    (tmp_path / "empty").mkdir()
    write(tmp_path / "office/a.pptx", "x")
    with pytest.raises(UserError, match=message):
        discover([tmp_path / name])


def test_files_of_one_name_get_distinct_names_that_a_rerun_keeps(tmp_path):
    old, new = (write(tmp_path / year / "texts/a.txt", year).parent for year in ("2020", "2021"))
    write(new / "b.txt", "")
    assert names(old, new) == ["texts/a.txt", "2021/texts/a.txt", "b.txt"]
    known = {source.location: source.name for source in discover([old])}
    assert names(new, old, known=known) == ["texts/a.txt", "b.txt", "a.txt"]


def test_every_file_that_is_not_read_is_reported(tmp_path, caplog):
    for name in ("a.txt", "b.pptx", ".git/config", "._a.txt"):
        write(tmp_path / name, "Tekst.")
    (tmp_path / "c.txt").symlink_to("nowhere")
    (tmp_path / "loop").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "pipe.txt")
    found = items(tmp_path)
    assert outline(found) == ["Tekst.", ("unknown_format", 0), ("unreadable", 0), ("unreadable", 0)]
    assert [item.unreadable for item in found[1:]] == [False, True, True]
    assert "hidden files are not read: 2" in caplog.text


def test_a_name_that_is_not_utf_8_is_spelled_out(tmp_path):
    write(tmp_path / os.fsdecode("żal.txt".encode("cp1250")), "Żal.")
    assert documents(items(tmp_path)) == [("\\xbfal.txt#1", "Żal.", {})]


def test_the_output_folder_is_left_out(tree):
    assert names(tree / "sub", exclude=[str(tree / "sub/deep")]) == ["c.TXT", "e.jsonl"]


def test_the_fingerprint_follows_what_is_read(tmp_path):
    def fingerprints():
        return [source.fingerprint for source in discover([tmp_path])]

    write(tmp_path / "job.log", "")
    write(tmp_path / "one/text.xml", tei("<p>Tak.</p>"))
    write(tmp_path / "one/header.xml", tei_header("A"))
    before = fingerprints()
    write(tmp_path / "job.log", "started")
    assert fingerprints() == before
    write(tmp_path / "one/header.xml", tei_header("Longer"))
    assert fingerprints() != before


def test_progress_adds_up_to_the_stored_size(tmp_path):
    [source] = discover([write(tmp_path / "a.tar", tar_of({"a.txt": "x" * 200_000}))])
    counts = []
    list(read(source, progress=counts.append))
    assert sum(counts) == source.size


def test_failing_storage_stops_the_job_and_rejects_nothing(tmp_path, monkeypatch):
    class Failing(io.RawIOBase):
        def readinto(self, _):
            raise OSError("connection reset")

    class Bucket(fs.SubTreeFileSystem):
        def open_input_file(self, _):
            return Failing()

    bucket = Bucket(str(tmp_path), fs.LocalFileSystem())
    monkeypatch.setattr(discovery, "resolve", lambda path: (bucket, path))
    for name in ("a.jsonl.gz", "a.tar", "a.xml", "a.csv"):
        write(tmp_path / name, "x")
        [source] = discover([name])
        with pytest.raises(UserError, match="connection reset"):
            list(read(source))


@pytest.mark.parametrize(
    "setting", [{"encoding": "klingon"}, {"encoding": "hex"}, {"format": "pptx"}, {"separator": ";;"}]
)
def test_a_wrong_option_is_named(setting):
    with pytest.raises(UserError, match=next(iter(setting))):
        validate(ReadOptions, setting, "options")


@pytest.mark.parametrize(
    ("given", "folder"),
    [(".", "prasa"), ("**/*.txt", "prasa"), ("../prasa/", "prasa"), ("2020/b.txt", "2020"), ("a.txt", "")],
)
def test_a_source_knows_the_folder_that_was_given(tmp_path, monkeypatch, given, folder):
    write(tmp_path / "prasa/2020/b.txt", "B")
    monkeypatch.chdir(write(tmp_path / "prasa/a.txt", "A").parent)
    assert {source.folder for source in discover([given])} == {folder}
