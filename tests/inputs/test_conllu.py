from inputs_support import documents, items, outline

from annotator.inputs.formats import conllu

FILE = """\
# global.columns = ID FORM MISC
# newdoc id = a
# genre = list
# sent_id = 1
# text = Byłem w\u00a0New York.
# checked = yes
1-2\tByłem\t_
1\tBył\t_
2\tem\t_
3\tw\t_
4\tNew York\tSpaceAfter=No
5\t.\t_

1\tTak\tSpaceAfter=No
2\t!\t_

# newpar
1\tKoniec\t_

# newdoc
# meta::year = 1999
1\tDrugi\t_
"""


def segments(record):
    text = record.document.text
    return [[text[start:end] for start, end in sentence] for sentence in record.document.sentences]


def test_documents_paragraphs_and_segments_are_kept(tmp_path):
    found = items(tmp_path / "a.conllup", FILE)
    assert documents(found) == [
        ("a", "Byłem w\u00a0New York. Tak!\n\nKoniec", {"genre": "list"}),
        ("a.conllup#2", "Drugi", {"year": "1999"}),
    ]
    assert segments(found[0]) == [["Był", "em", "w", "New York", "."], ["Tak", "!"], ["Koniec"]]
    assert items(tmp_path / "a.conllup", "\ufeff" + FILE.replace("\n", "\r\n")) == found


def test_a_bad_sentence_costs_only_itself(tmp_path):
    found = items(tmp_path / "a.conllup", FILE.replace("2\t!", "2 !"))
    assert outline(found) == [("bad_sentence", 14), "Byłem w\u00a0New York.\n\nKoniec", "Drugi"]
    assert found[0].doc_id == "a" and "line 15" in found[0].message


def test_a_file_without_documents_is_cut_between_sentences(tmp_path, monkeypatch):
    monkeypatch.setattr(conllu, "UNMARKED_DOCUMENT_CHARS", 5)
    found = items(tmp_path / "a.conll", ("1\tTak" + "\t_" * 8 + "\n\n") * 3)
    assert documents(found) == [("a.conll#1", "Tak Tak", {}), ("a.conll#2", "Tak", {})]


def test_a_document_past_the_limit_is_rejected(tmp_path):
    assert outline(items(tmp_path / "a.conllup", FILE, max_document_chars=10)) == [("too_large", 1), "Drugi"]


def test_ids_and_metadata_of_our_own_export_come_back(tmp_path):
    comments = '# newdoc id = a%09b\n# exact_doc_id = "a\\tb"\n# metadata = {"n": [1]}\n# entity_layer = NE\n'
    found = items(tmp_path / "a.conllu", comments + "1\tTak" + "\t_" * 8)
    assert documents(found) == [("a\tb", "Tak", {"n": [1]})]


def test_a_record_says_whether_its_file_had_annotated_it(tmp_path):
    bare, tagged = "1\t_" + "\t_" * 8 + "\n\n", "1\tKot\t_\tNOUN" + "\t_" * 6 + "\n\n"
    found = items(tmp_path / "a.conllu", f"# newdoc\n{bare}# newdoc\n{tagged}{bare}")
    assert [record.was_annotated for record in found] == [False, True]
