"""`annotator correct`, and what becomes of corrections afterwards."""

import itertools
import shutil
import unicodedata
from functools import partial

import pytest
from corpus_support import contents, rows, write_jsonl, write_lines
from faults_support import command, killed, other_model
from updating_support import (
    assert_sound,
    bare,
    correct,
    exported,
    has_trace,
    run,
    sentences_of,
    with_cell,
)

from annotator.corpus.reader import Corpus
from annotator.errors import UserError

LEMMA, HEAD, MISC = 2, 6, 9


@pytest.fixture
def out(tmp_path):
    run(tmp_path)
    return tmp_path / "out"


def row_of(out, token):
    (row,) = [row for row in rows(out, "tokens") if row["token"] == token]
    return row


@pytest.mark.parametrize("scheme", ["ud", "pdb"])
def test_only_the_edited_sentences_of_an_export_enter(out, scheme):
    before, sentences = rows(out, "tokens"), exported(out, scheme=scheme)
    edited = with_cell(sentences["a-1"], "Krakowie", LEMMA, "Krak")
    edited = with_cell(edited, "Krakowie", MISC, lambda misc: misc.replace("placeName.settlement", "orgName"))
    printed = correct(out, *(sentences | {"a-1": edited}).values())
    assert "Corrected 1 sentence.\nUnchanged: 5." in printed
    marked = {"corrected": True, "tag_confidence": 1, "head_confidence": 1}
    expected = [row | marked for row in before[:6]] + before[6:]
    expected[4] |= {"lemma": "Krak", "ne": "B-orgName"}
    assert rows(out, "tokens") == expected
    assert ("Krakowie", "orgName") in rows(out, "entities", "text", "type")
    assert "Corrected 1 sentence" in correct(out, sentences["b-1"], options=["--all"])
    assert "Corrected: 2 sentences" in command("status", out)
    assert_sound(out)


def test_corrections_outlive_updates_and_only_their_own_layers_stay(tmp_path, out):
    whole = with_cell(exported(out)["a-1"], "Anna", LEMMA, "Ania")
    correct(out, whole, with_cell(bare("b-1", "Jan|Nowak|mieszka|w|Gdańsku|."), "Jan", LEMMA, "Janek"))
    other = other_model(tmp_path / "other")
    for options in (["--layers", "entities,dependencies,spines"], []):
        command("update", out, "--model", other, *options)
        anna, jan = row_of(out, "Anna"), row_of(out, "Jan")
        assert (anna["lemma"], anna["relation"], jan["lemma"], jan["relation"]) == (
            "Ania",
            "subj",
            "Janek",
            "subj_other",
        )
        assert anna["corrected"] and jan["corrected"]
    assert_sound(out)


def test_an_editors_padding_and_separate_accents_do_not_count(out):
    edited = with_cell(exported(out)["c-2"], "żółwia", LEMMA, "żółwik ")
    correct(out, [unicodedata.normalize("NFD", line) + "\r" for line in with_cell(edited, "Ala", 1, " Ala")])
    assert row_of(out, "żółwia")["lemma"] == "żółwik"


def test_new_heads_get_new_spines(out):
    edited = with_cell(exported(out, scheme="pdb")["a-1"], "w", HEAD, "2")
    assert "Spines were derived anew for 1 sentence" in correct(out, edited)
    assert rows(out, "tokens", "token", "head", "attach_to")[3] == ("w", 2, "NP")
    assert_sound(out)


def test_segments_and_sentences_are_split_and_joined(tmp_path, out):
    others, old_ids = rows(out, "tokens")[-14:], exported(out)
    correct(
        out, bare("a-1", "Anna Kowalska"), bare("", "miesz|ka|w|Krakowie|."), bare("a-3", "Kot|śpi|w|domu.")
    )
    expected = ["*Anna Kowalska", "*miesz|ka|w|Krakowie|.", "Wczoraj|zrobili|śmy|coś|.", "*Kot|śpi|w|domu."]
    assert sentences_of(out, "a") == expected
    assert rows(out, "tokens")[-14:] == others
    assert None not in [
        row_of(out, "miesz")[name] for name in ("lemma", "tag", "head", "spine", "ud_head", "ne")
    ]
    assert_sound(out)
    correct(
        out, with_cell(old_ids["a-2"], "coś", LEMMA, "cosik"), bare("c-1", "Pies|goni|kota|.|Ala|ma|żółwia|.")
    )
    assert row_of(out, "coś")["lemma"] == "cosik"
    command("update", out, "--model", other_model(tmp_path / "other"))
    assert sentences_of(out, "a") == [*expected[:2], f"*{expected[2]}", expected[3]]
    assert sentences_of(out, "c") == ["*Pies|goni|kota|.|Ala|ma|żółwia|."]
    assert_sound(out)


def test_an_editor_that_renumbers_only_the_main_tree(out):
    def joined(line):
        cells = line.split("\t")
        cells[0] = str(int(cells[0]) - 1 or 1)
        cells[HEAD] = str(max(int(cells[HEAD]) - 1, 0))
        return "\t".join(cells)

    lines = exported(out)["a-1"]
    words = [joined(line) for line in lines if line[0] != "#" and "\tKowalska\t" not in line]
    edited = with_cell([line for line in lines if line[0] == "#"] + words, "Anna", 1, "Anna Kowalska")
    assert "remade the stale tree" in correct(out, edited)
    assert rows(out, "tokens", "ud_head")[:5] == [2, 0, 4, 2, 2]
    assert_sound(out)


def test_one_fault_keeps_the_whole_file_out(out):
    before, sentences = contents(out), exported(out)
    good, first = with_cell(sentences["c-1"], "Pies", LEMMA, "piesek"), sentences["a-1"]
    for bad, message in [
        (
            [with_cell(first, "Anna", 1, "Hanna")],
            r"line \d+: it does not spell .* 'Hanna', where the text has 'Anna",
        ),
        ([with_cell(first, "Anna", HEAD, "2")], "UD dependencies form no tree: the heads form a cycle"),
        ([with_cell(first, "Anna", HEAD, "0")], "one root"),
        ([with_cell(first, "Anna", HEAD, "_")], "token 1 has no head"),
        (
            [with_cell(first, "w", MISC, lambda misc: misc.replace("PdbHead=3", "PdbHead=9"))],
            "PDB dependencies",
        ),
        ([with_cell(first, "w", MISC, lambda misc: misc.replace("S:1", "S:2"))], "spines form no tree"),
        (
            [with_cell(first, "Krakowie", MISC, lambda misc: misc.replace("B-place", "place"))],
            "not an entity label",
        ),
        ([bare("a-1", "Anna|Kowalska")], "goes on with 'mieszka"),
        ([first, first], "also in the sentence at"),
        ([bare("z-1", "Anna")], "no document 'z'"),
    ]:
        with pytest.raises(UserError, match=message):
            correct(out, good, *bad)
    assert contents(out) == before
    assert Corpus.open(out).finished


def test_corrections_follow_their_text_through_edits_and_a_takedown_leaves_no_trace(tmp_path):
    source, out = tmp_path / "in/a.jsonl", tmp_path / "out"
    text = "Kot śpi.\n\nTak.\n\nPies goni żubra.\n\nTak.\n\nKoniec."
    write_lines(source, ["Pierwszy.", text, "Ostatni."])
    run(tmp_path)
    correct(
        out,
        with_cell(bare("a.jsonl#2-3", "Pies|goni|żubra|."), "żubra", LEMMA, "bizon"),
        with_cell(bare("a.jsonl#2-4", "Tak|."), "Tak", LEMMA, "owszem"),
    )
    edited = "Dłuższy wstęp na początku.\n\n" + text.replace("goni ", "goni  ")
    write_lines(source, ["Nowy.", "Pierwszy.", edited, "Ostatni."])
    run(tmp_path, "--redo")
    assert sentences_of(out, "a.jsonl#3")[2:5] == ["Tak|.", "*Pies|goni|żubra|.", "*Tak|."]

    write_lines(source, ["Nowy.", "Pierwszy.", edited.replace("Pies", "Zły Pies"), "Ostatni."])
    assert "Corrected: 1 sentence; 1 more set aside" in run(tmp_path, "--redo")
    assert has_trace(out, "bizon")
    command("remove", out, "a.jsonl#3")
    assert not any(has_trace(out, word) for word in ("bizon", "goni", "owszem", "Pies"))
    assert_sound(out)


def test_broken_words_markup_and_spaced_numbers_survive_every_step(tmp_path):
    text = "<p>Ich przedsta-\nwiciel <b>ma</b>&nbsp;35 000 kotów.</p>\n\n<p>Ge\u0328s\u0301 je\u00add.</p>"
    source, out = write_jsonl(tmp_path / "in/a.jsonl", {"a": text}), tmp_path / "out"
    run(tmp_path)
    before, other = rows(out, "tokens", "token", "start", "end"), other_model(tmp_path / "other")
    command("update", out, "--model", other, "--layers", "entities,ud")
    assert rows(out, "tokens", "token", "start", "end") == before
    correct(out, bare("a-1", "Ich|przedsta-|wiciel|ma|35 000|kotów."), bare("a-2", "Gę|ś|jed|."))
    write_jsonl(source, {"a": "Wstęp.\n\n" + text})
    run(tmp_path, "--redo")
    assert sentences_of(out, "a")[1:] == ["*Ich|przedsta-|wiciel|ma|35 000|kotów.", "*Gę|ś|jed|."]
    assert_sound(out)


def test_a_correction_replaces_what_an_input_had_divided(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.conllu").write_text(
        "\n".join([*bare("", "Ala|zrobiłem"), "", *bare("", "Nowy Targ"), ""])
    )
    run(tmp_path)
    correct(tmp_path / "out", bare("a.conllu#1-1", "Ala|zrobił|em"))
    command("update", tmp_path / "out", "--model", other_model(tmp_path / "other"))
    assert sentences_of(tmp_path / "out", "a.conllu#1") == ["*Ala|zrobił|em", "Nowy Targ"]


def test_a_killed_correction_enters_whole_or_not_at_all(tmp_path, out):
    sentences = exported(out)
    calm = shutil.copytree(out, tmp_path / "calm")
    correct(
        calm,
        with_cell(sentences["a-1"], "Anna", LEMMA, "Ania"),
        with_cell(sentences["c-1"], "Pies", LEMMA, "x"),
    )
    outcomes = []
    for step in itertools.count(0, 2):
        copy = shutil.copytree(out, tmp_path / f"killed{step}")
        if not killed(step, partial(command, "correct", copy, tmp_path / "edited.conllu"), ["move"]):
            break
        if not Corpus.open(copy).finished:
            command("update", copy)
        outcomes.append([contents(out), contents(calm)].index(contents(copy)))
    assert outcomes == sorted(outcomes) and set(outcomes) == {0, 1}


def test_corrections_outlive_a_damaged_shard_and_their_loss_is_refused(tmp_path, out):
    correct(out, with_cell(exported(out)["a-1"], "Anna", LEMMA, "Ania"))
    before = contents(out)
    (out / "tokens/00000000.parquet").unlink()
    run(tmp_path)
    assert contents(out) == before
    (out / "job/corrections.parquet").unlink()
    with pytest.raises(UserError, match="corrections would be lost"):
        run(tmp_path)
