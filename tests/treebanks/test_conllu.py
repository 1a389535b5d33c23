import pytest

from annotator.errors import UserError
from annotator.treebanks.reading import read_treebank

UD = """# newdoc id = d
# text = Spałem tu.
1-2\tSpałem\t_\t_\t_\t_\t_\t_\t_\t_
1\tSpał\tspać\tVERB\tpraet:sg:m1:imperf\t_\t0\troot\t_\t_
2\tem\tbyć\tAUX\t_\t_\t1\taux:clitic\t_\t_
3\ttu\ttu\tADV\tadv\t_\t1\tadvmod\t_\tSpaceAfter=No
4\t.\t.\tPUNCT\tinterp\t_\t1\tpunct\t_\t_
"""


def read(tmp_path, content):
    (tmp_path / "a.conllu").write_bytes(content.encode() if isinstance(content, str) else content)
    return list(read_treebank(tmp_path / "a.conllu"))


def test_ranges_give_the_spacing(tmp_path):
    (sentence,) = read(tmp_path, UD)
    assert sentence.layout() == ("Spałem tu.", [(0, 4), (4, 6), (7, 9), (9, 10)])
    assert [(token.ud_head, token.head) for token in sentence.tokens] == [(0, None), *[(1, None)] * 3]
    assert sentence.tokens[1].tag is None
    assert (sentence.document, sentence.starts_paragraph) == ("d", True)


def test_relations_tell_the_scheme(tmp_path):
    (sentence,) = read(tmp_path, UD.replace("advmod", "adjunct_locat"))
    assert [(token.head, token.ud_head) for token in sentence.tokens] == [(0, None), *[(1, None)] * 3]


def test_a_stray_relation_does_not_change_the_scheme(tmp_path):
    for stray in ("mwe", "subj"):
        sentences = read(tmp_path, f"{UD}\n" * 20 + UD.replace("advmod", stray))
        assert {token.head for sentence in sentences for token in sentence.tokens} == {None}


def test_a_mixture_of_schemes_is_not_guessed(tmp_path):
    with pytest.raises(
        UserError, match=r"4 sentences with relations of the PDB scheme and 8 with .*--scheme"
    ):
        read(tmp_path, f"{UD}\n" * 8 + f"{UD}\n".replace("advmod", "adjunct") * 4)


def test_plus_columns(tmp_path):
    (sentence,) = read(tmp_path, "# global.columns = ID FORM X:NE\n1\tWisła\tB-geogName\n2\tpłynie\tO\n")
    assert [token.ne for token in sentence.tokens] == ["B-geogName", "O"]


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    assert read(tmp_path, "\ufeff\r\n" + UD.replace("\n", "\r\n") + "\r\n\r\n") == read(tmp_path, UD)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (UD.replace("\t", " "), "line 3: expected 10 columns separated by tabs"),
        (UD + UD, "line 10: .* is a blank line missing"),
        (UD + UD.partition("_\n")[2], "line 8: expected ID 5"),
        (UD.replace("\t1\tpunct", "\t9\tpunct"), "line 7: head 9 is outside"),
        (UD.encode("cp1250"), "not UTF-8"),
        (UD.replace("1-2", "1-0"), "line 3: the range 1-0 is out of place"),
        (UD.replace("1-2", "1-9" + "\t_" * 9 + "\n1-2"), "line 4: the range 1-2 is out of place"),
        pytest.param(f"# exact_doc_id = {'[' * 5000}\n{UD}", "must be a string in JSON", id="deep"),
    ],
)
def test_faults_name_their_cause(tmp_path, content, message):
    with pytest.raises(UserError, match=message):
        read(tmp_path, content)
