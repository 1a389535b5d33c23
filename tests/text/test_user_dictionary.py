import pytest

from annotator.errors import UserError
from annotator.text.dictionary import polish_tags
from annotator.text.user_dictionary import UserDictionary

CLEAN = "żółwika\tżółwik\tsubst:sg:gen:m2\nBachmucie\tBachmut\n#tag\ttag\n"


def read(tmp_path, content):
    path = tmp_path / "words.tsv"
    path.write_bytes(content)
    return UserDictionary.read(path).checked(polish_tags())


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace("\n", "\t\t\n\t\t\n\n").encode(),
        CLEAN.replace("\t", " \t\xa0").replace("ó", "o\u0301").encode(),
        CLEAN.replace("Bachmucie\tBachmut", '"Bachmucie"\t"Bachmut"\t""').encode(),
        CLEAN.replace("subst:sg", "SUBST:Sg").encode(),
        f"# My words\nForm\tLemma\tTag\n{CLEAN}{CLEAN}".encode(),
        "\n".join(reversed(CLEAN.splitlines())).encode(),
    ],
)
def test_files_as_people_save_them(tmp_path, content):
    assert read(tmp_path, content).text == (
        "form\tlemma\ttag\n#tag\ttag\nBachmucie\tBachmut\nżółwika\tżółwik\tsubst:sg:gen:m2\n"
    )


def test_the_canonical_text_reads_back():
    dictionary = UserDictionary.parse('a\tb\tsubst:sg:nom.acc:m3\nform\tlemma\n"""x"""\t"\n')
    assert len(dictionary) == 4
    assert UserDictionary.parse(dictionary.text).text == dictionary.text


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (b"kota;kot", "no lemma after 'kota;kot'; separate .* with tabs"),
        (b"kota\t\tsubst:sg:gen:m2", "the lemma is empty"),
        (b"kota\tsubst:sg:gen:m2", "a tag stands where the lemma should"),
        (b"\tkot", "the form is empty"),
        (b"kota\tkot\tadv\t7", "4 columns"),
        (b"Nowym Jorku\tNowy Jork", "the form 'Nowym Jorku' has a space"),
        (b"kota\tkot\tsubs:sg:gen:m2", "unknown tag 'subs:sg:gen:m2'; the nearest is 'subst:sg:gen:m2'"),
        (b"kota\tkot\t" + b"a.b:" * 24, "the tag has too many alternatives"),
        ("żółwia\tżółw".encode("cp1250"), "not UTF-8"),
    ],
)
def test_an_error_names_its_line(tmp_path, line, message):
    with pytest.raises(UserError, match=f"words.tsv, line 3: {message}"):
        read(tmp_path, b"psa\tpies\r\n\r\n" + line)


def test_columns_in_another_order_are_refused():
    with pytest.raises(UserError, match="line 1: put the columns in the order"):
        UserDictionary.parse("lemma\tform\nkot\tkota")


def test_a_missing_file(tmp_path):
    with pytest.raises(UserError, match=r"cannot read the dictionary .*none\.tsv"):
        UserDictionary.read(tmp_path / "none.tsv")


@pytest.mark.parametrize(
    ("form", "lemmas"),
    [
        ("lisa", ["lis"]),
        ("Lisa", ["Lis"]),
        ("LISA", ["Lis"]),
        ("Lajka", ["lajk"]),
        ("MIKE’A", ["Mike"]),
        ("mike'a", []),
    ],
)
def test_letter_case_and_apostrophes(form, lemmas):
    dictionary = UserDictionary.parse("lisa\tlis\nLisa\tLis\nlajka\tlajk\nMike'a\tMike")
    assert [word.lemma for word in dictionary.words(form)] == lemmas
