import json
import random
from collections import Counter

import pyarrow as pa
import pytest
from click.testing import CliRunner
from corpus_support import write_corpus
from lxml import etree, html
from support import annotator
from viewing_support import LAYER_CHOICES, TORN, labels, only, table_of

from annotator.cli.main import cli
from annotator.corpus.reader import Corpus
from annotator.errors import UserError
from annotator.text.user_dictionary import UserDictionary
from annotator.viewing.report import groups, survey
from annotator.viewing.report.frequent import Frequent

MARKUP = '"><script>alert(1)</script>'


def command(*arguments, **options):
    """In this process, which saves a second of imports each time."""
    return CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False, **options).output


def document(doc_id, **metadata):
    return {"doc_id": doc_id, "text": "x", "metadata": json.dumps(metadata)}


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    doubtful = TORN | {"token": ["Starą", "Ewa", "Kot", "ma", MARKUP], "tag_confidence": [0.1] * 5}
    scrap = {name: values[3:4] for name, values in TORN.items()} | {"tag_confidence": [0.0]}
    first = [table_of(TORN, "a", number) for number in range(1, 4)] + [table_of(scrap, "b")]
    reject = {"doc_id": None, "source": MARKUP, "position": 7, "reason": "bad_json", "detail": MARKUP}
    documents = [
        document("a", genre="press", about={"year": 1}),
        document("b", genre="press"),
        document("empty"),
    ]
    shards = [
        (documents, pa.concat_tables(first), [reject]),
        ([], table_of(TORN).slice(0, 0)),
        ([document(MARKUP, genre=MARKUP, about={"year": 2})], table_of(doubtful, MARKUP)),
    ]
    return write_corpus(tmp_path_factory.mktemp("corpus"), shards)


def report(corpus, tmp_path, *options):
    command("report", corpus, "--output", tmp_path / "report.html", *options)
    return html.parse(tmp_path / "report.html")


def rows(page, section):
    """The first table of a section, by its first column."""
    [table] = page.xpath(f"//h2[@id='{section}']/following::table[1]")
    cells = ([cell.text_content() for cell in row] for row in table.iter("tr"))
    return {first: rest for first, *rest in cells}


def test_show_a_text_with_the_real_model(tmp_path):
    result = annotator("show", "Kot śpi. Pies też.")
    assert result.returncode == 0
    assert "subst:sg:nom" in result.stdout and "ROOT" in result.stdout and "\x1b" not in result.stdout
    command("show", "-", "--output", tmp_path / "new/a.SVG", input="\ufeffKot śpi.\n".encode())
    assert [word for word, _, _ in labels(etree.parse(tmp_path / "new/a.SVG"), "word")] == ["Kot", "śpi", "."]


def test_show_part_of_a_stored_document(corpus, tmp_path, monkeypatch):
    output = command("show", corpus, "--doc", "a", "--sentences", "2-")
    assert output.startswith("2. Nową Anna") and output.count("ROOT") == 2
    monkeypatch.setattr("annotator.viewing.show.DRAWN_BY_DEFAULT", 2)
    output = command("show", corpus, "--doc", "a", "--output", tmp_path / "a.html")
    assert "sentences 1 to 2 of 3; choose others with --sentences" in output
    assert len(html.parse(tmp_path / "a.html").xpath("//svg")) == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["show", "DIR"], "--doc"),
        (["show", " "], "no words"),
        (["show", __file__], "is a file"),
        (["show", "DIR", "--doc", "z"], "no document 'z'; its first is 'a'"),
        (["show", "DIR", "--doc", "empty"], "no words"),
        (["show", "DIR", "--doc", "a", "--sentences", "4"], "the text has 3"),
        (["show", "DIR", "--doc", "a", "--sentences", "3-2"], "a range"),
        (["show", "Tak.", "--output", "a.png"], ".svg"),
        (["report", "DIR", "--output", "OUT", "--by", "colour"], "'genre', 'about.year'"),
    ],
)
def test_mistakes_are_named(corpus, tmp_path, arguments, message):
    places = {"DIR": corpus, "OUT": tmp_path / "a.html"}
    with pytest.raises(UserError, match=message):
        command(*(places.get(argument, argument) for argument in arguments))


@pytest.mark.parametrize("batch_rows", [3, 1000])
def test_the_report_counts(corpus, tmp_path, monkeypatch, batch_rows):
    monkeypatch.setattr(survey, "_BATCH_ROWS", batch_rows)
    page = report(corpus, tmp_path, "--by", "Genre")
    sizes = rows(page, "sizes")
    assert sizes["(all)"][:3] == ["4", "5", "21"]
    assert sizes["press"] == ["2", "4", "16", "4.00", "0.84", "0.70"]
    assert rows(page, "rejects")["bad_json"] == ["1"]
    assert rows(page, "tags")["class"] == ["count", "(all)", MARKUP, "(none)", "press"]
    assert rows(page, "tags")["fin"] == ["5", "23.8", "20.0", "–", "25.0"]
    assert rows(page, "relations")["subj"][0] == "4"
    assert rows(page, "entities")["persName"] == ["4", "190.5", "200.0", "–", "187.5"]
    assert rows(page, "sentence-lengths")["5–9"] == ["4", "80.0", "100.0", "–", "75.0"]
    assert page.xpath("//section/h3/text()") == [f"Starą Ewa Kot ma {MARKUP}", "Nową Anna Lis ma pracę", "ma"]


def test_pages_hold_no_markup_from_the_corpus_and_load_nothing(corpus, tmp_path):
    command("show", corpus, "--doc", MARKUP, "--output", tmp_path / "a.html")
    for page in (html.parse(tmp_path / "a.html"), report(corpus, tmp_path, "--by", "genre")):
        assert MARKUP in page.getroot().text_content()
        assert not page.xpath("//script | //link | //*[@src] | //*[@href][not(starts-with(@href, '#'))]")


def test_the_field_is_chosen_and_rare_values_are_pooled(tmp_path):
    documents = [document(str(number), title=f"t{number}", genre="ab"[number % 2]) for number in range(20)]
    tokens = pa.concat_tables(table_of(TORN, row["doc_id"]) for row in documents)
    corpus = write_corpus(tmp_path / "corpus", [(documents, tokens)])
    assert list(rows(report(corpus, tmp_path), "sizes")) == ["genre", "(all)", "a", "b"]
    assert rows(report(corpus, tmp_path, "--by", "title"), "sizes")["(other)"][0] == "8"


@pytest.mark.parametrize("layers", LAYER_CHOICES)
def test_the_report_has_a_section_for_each_layer_there_is(tmp_path, layers):
    corpus = write_corpus(tmp_path / "corpus", [([document("d")], table_of(only(layers)))])
    sections = report(corpus, tmp_path).xpath("//h2/@id")
    assert ("entities" in sections) == ("ne" in layers)
    assert ("tags" in sections) == ("tag" in layers or "upos" in layers)
    assert ("least-confident-sentences" in sections) == ("head_confidence" in layers)


def test_a_corpus_with_no_words(tmp_path):
    corpus = write_corpus(tmp_path / "corpus", [([document("d")], table_of(TORN).slice(0, 0))])
    assert report(corpus, tmp_path).xpath("//h2/@id") == ["sizes", "rejects"]


def test_unknown_words_of_a_real_job_start_a_dictionary(tmp_path):
    text = (
        "Zgubiliśmy np. fejkoszczura, abyś wiedział. Mogłem spać. "
        "Prof. Nowak ma polsko-czeskiego fejkoszczura od 2020 r. Lubi glimbry."
    )
    (tmp_path / "a.txt").write_text(text, encoding="utf-8")
    (tmp_path / "mine.tsv").write_text("glimbry\tglimber", encoding="utf-8")
    options = ["--output", tmp_path / "corpus", "--workers", 1, "--dictionary", tmp_path / "mine.tsv"]
    assert annotator("run", tmp_path / "a.txt", *options).returncode == 0
    saved = tmp_path / "unknown.tsv"
    unknown = rows(report(tmp_path / "corpus", tmp_path, "--unknown-words", saved), "unknown-words")
    assert unknown == {"form": ["count", "in document"], "fejkoszczura": ["2", "a.txt#1"]}
    dictionary = UserDictionary.read(saved)
    assert len(dictionary) == 1 and dictionary.words("fejkoszczura")[0].lemma.startswith("fejkoszczur")
    with pytest.raises(UserError, match="may hold your corrections"):
        report(tmp_path / "corpus", tmp_path, "--unknown-words", saved)


def test_the_report_counts_languages_copies_corrections_and_names(tmp_path):
    quoted = {"token": ["„", "Anna", "Lis", "”"], "space_after": [False, True, False, True]}
    quoted |= {"ne": ["B-PER", *["I-PER"] * 3], "corrected": [True] * 4}
    documents = [document("a") | {"language": "pl"}, document("b") | {"language": "pl", "duplicate_of": "a"}]
    tokens = pa.concat_tables([table_of(TORN, "a"), table_of(quoted, "b")])
    page = report(write_corpus(tmp_path / "corpus", [([*documents, document("c")], tokens)]), tmp_path)
    figures = {figure[0].tail: figure[0].text for figure in page.xpath("//div[@class='figures']/div")}
    assert (figures["duplicates"], figures["corrected sentences"]) == ("1", "1")
    languages = rows(page, "languages")
    assert (languages["pl"], languages["(unknown)"]) == (["2", "66.67"], ["1", "33.33"])
    assert rows(page, "commonest-names") == {"name": ["count", "in document"], "Anna Lis": ["2", "a"]}


def test_frequent_items_survive_a_small_capacity():
    chance = random.Random(0)
    stream = [str(int(chance.paretovariate(0.5))) for _ in range(20_000)]
    frequent, exact = Frequent(50), Counter(stream)
    for item in stream:
        frequent.add(item, example=item)
        assert len(frequent.counts) == len(frequent.examples) <= 50
    assert frequent.most_common(5) == exact.most_common(5)
    assert frequent.error and all(
        0 <= count - frequent.counts[item] <= frequent.error for item, count in exact.items()
    )


def test_a_report_by_source_means_the_input_file(tmp_path):
    documents = [document("a", source="wiki") | {"source": "a.jsonl"}, document("b") | {"source": "a.jsonl"}]
    write_corpus(tmp_path, [(documents, pa.concat_tables([table_of(TORN, "a"), table_of(TORN, "b")]))])
    shards = Corpus.open(tmp_path).shards
    assert groups.choose(shards, "source").values == ["a.jsonl"]
    assert groups.choose(shards, "metadata.source").values == ["(none)", "wiki"]
