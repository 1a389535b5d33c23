import pytest
from support import annotator, in_process
from treebank_support import conllu, write

from annotator.treebanks.reading import read_treebank

# English, Polish, and the links of three alignment sets.
PAIRS = [
    ("The/t/2/det cat/t/3/nsubj sleeps/t/0/root", "Kot/subst śpi/fin", "1-0 2-1", "0-0 1-0 2-1", "2-1 1-0"),
    (
        "I/t/2/nsubj fear/t/0/root dogs/t/2/obj",
        "Boję/fin się/part psów/subst",
        "1-0 2-2",
        "0-0 1-0 2-2",
        "1-0 2-2",
    ),
    ("new/t/2/amod house/t/3/obj bought/t/0/root", "Nowy/adj kupił/praet dom/subst", *["0-0 1-2 2-1"] * 3),
    ("Hi/t/0/root", "Cześć/interj", "", "", ""),
]


def project(folder, *options, pairs=PAIRS, change=lambda name, text: text, run=in_process):
    files = {
        "en": "".join(conllu(pair[0]) for pair in pairs),
        "pl": "".join(
            conllu(pair[1], sent_id=f"p{number}", note="kept") for number, pair in enumerate(pairs)
        ),
    } | {name: "".join(pair[index] + "\n" for pair in pairs) for index, name in enumerate("abc", 2)}
    for name, text in files.items():
        write(folder / name, change(name, text))
    inputs = "--source", "en", "--target", "pl", "--alignments", "a", "--alignments", "b", "c"
    return run("project", *inputs, "--output", "out", *options, cwd=folder)


def trees(folder):
    return {
        one.id: list(zip(one.column("ud_head"), one.column("ud_relation"), strict=True))
        for one in read_treebank(folder / "out")
    }


def test_trees_keep_their_ids_and_every_pair_is_counted(tmp_path):
    result = project(tmp_path, "--rules", "polish")
    assert trees(tmp_path) == {
        "p0": [(2, "nsubj"), (0, "root")],
        "p1": [(0, "root"), (1, "expl:pv"), (1, "obj")],
        "p2": [(3, "amod"), (0, "root"), (2, "obj")],
    }
    assert (tmp_path / "out").read_text("utf-8").count("# note = kept") == 3
    lines = [line.strip() for line in result.stdout.splitlines()]
    assert {"4 pairs read", "1 pairs dropped as their links give no tree", "3 trees written"} <= set(lines)


def test_plain_projection_leaves_unlinked_words_open(tmp_path):
    project(tmp_path, "--plain", change=lambda name, text: text.replace("0-0 1-0", "1-0"))
    assert trees(tmp_path)["p1"] == [(0, "root"), (None, None), (1, "obj")]


def test_filters_count_what_they_drop(tmp_path):
    write(tmp_path / "r.yaml", "labels: [{token: {linked: false}, relation: dep}]")
    result = project(tmp_path, "--rules", "r.yaml", "--max-non-projective", "30", "--max-unlabelled", "10")
    assert list(trees(tmp_path)) == ["p0"]
    assert "1 trees dropped for their non-projective" in result.stdout
    assert "1 trees dropped for their unlabelled" in result.stdout


def test_files_saved_on_windows_give_the_same(tmp_path):
    project(tmp_path)
    expected = (tmp_path / "out").read_bytes()
    result = project(tmp_path, change=lambda _, text: "\ufeff" + text.replace("\n", "\r\n") + "\r\n")
    assert (result.returncode, (tmp_path / "out").read_bytes()) == (0, expected)


def test_an_overlong_pair_is_counted(tmp_path):
    result = project(tmp_path, pairs=[("a/t/0/root", "a/t " * 201, "0-0", "", ""), *PAIRS])
    assert "1 pairs dropped as longer than 200" in result.stdout and len(trees(tmp_path)) == 3


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("b", "0-0 1-0 2-2", "0-0 1-3", "b, line 2: the link 1-3 is outside its sentences, of 3 and 3"),
        ("c", "1-0 2-2", "1:0", "c, line 2: '1:0' is not a link"),
        ("a", "2-1\n\n", "2-1\n", "en, line 13: pair 4 begins here, but a has only 3"),
        ("a", "2-1\n\n", "2-1\n\n0-0\n", "a, line 5: pair 5 begins here, but en has only 4"),
        ("en", "\t2\tobj", "\t_\t_", "en, line 5: a source token has no head"),
        ("pl", "\tpart\t", "\t", "pl, line 9: expected 10 columns"),
    ],
)
def test_a_fault_names_its_line_and_keeps_the_old_output(tmp_path, file, old, new, message):
    write(tmp_path / "out", "earlier")
    result = project(
        tmp_path, "--overwrite", change=lambda name, text: text.replace(old, new) if name == file else text
    )
    assert result.returncode == 1 and message in result.stderr and len(result.stderr.splitlines()) == 1
    assert (tmp_path / "out").read_text() == "earlier"


def test_a_file_that_it_did_not_write_is_kept(tmp_path):
    write(tmp_path / "out", "corrected")
    assert "--overwrite" in project(tmp_path).stderr
    assert (tmp_path / "out").read_text() == "corrected"


@pytest.mark.slow
def test_ray_workers_give_the_same_trees_and_the_same_errors(tmp_path):
    pairs = PAIRS * 600
    project(tmp_path, "--rules", "polish", pairs=pairs)
    expected = (tmp_path / "out").read_bytes()
    assert (
        project(tmp_path, "--rules", "polish", "--workers", "2", run=annotator, pairs=pairs).returncode == 0
    )
    assert (tmp_path / "out").read_bytes() == expected
    result = project(tmp_path, "--workers", "2", run=annotator, pairs=[*pairs, (*PAIRS[3][:4], "0-1")])
    assert (
        "Error: c, line 2401: the link 0-1 is outside" in result.stderr and "Traceback" not in result.stderr
    )
