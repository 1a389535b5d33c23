"""Queries that are wrong, or that use what is not supported."""

import re

import pytest
from exports_support import CAT, document, make_corpus

from annotator.corpus.reader import Corpus
from annotator.errors import UserError
from annotator.exports.selection import Selection
from annotator.search.checking import Checker
from annotator.search.database import connect
from annotator.search.mistakes import located
from annotator.search.parsing import parse
from annotator.search.results import search


@pytest.fixture(scope="module")
def checker(tmp_path_factory):
    own = [CAT[3] | {"head": 0, "ud_head": 0, "position": 1, "relation": "own_label"}]
    shards = [[document("a", [[CAT]], {"genre": "news"})], [document("b", [[own]], {"Rok wydania": 2017})]]
    corpus = make_corpus(tmp_path_factory.mktemp("mistakes") / "corpus", shards, without=["upos"])
    with connect() as database:
        yield Checker(Corpus.open(corpus), database, Selection())


@pytest.mark.parametrize(
    ("query", "place", "words"),
    [
        ("[lemma=kot]", 8, "expected a value in quotes. A shell drops double quotes"),
        ('[lemma="kot"', 13, "expected ], & or |"),
        ('[lemma="kot]', 8, "never closed"),
        ("[lemma=„kot”]", 8, "straight quotes"),
        ('"żółw" [lema="kot"]', 9, "no attribute 'lema': the nearest is 'lemma'"),
        ('[base="kot"]', 2, "the nearest is 'lemma'"),
        ('[head.pos="fin"]', 2, "the nearest is 'head_pos'"),
        ('[pos="adj|subs"]', 6, "no pos matches 'subs': the nearest is 'subst'"),
        ('[tag="subst"]', 6, 'pos="subst" asks for a word class'),
        ('[case!="accusative"]', 8, "the nearest is 'acc'"),
        ('[feats="Case=Genitive"]', 8, "the nearest is 'Case=Gen'"),
        ('[deprel="own_lable"]', 9, "the nearest is 'own_label'"),
        ('<ne type="surname"/>', 10, "the nearest is 'persName.surname'"),
        ('<ne typ="date"/>', 5, "the nearest is 'type'"),
        ("<c_np/>", 2, "the nearest is 'NP'"),
        ("[] within <sent/>", 12, "no span 'sent'"),
        ('[] within <doc gnre="news"/>', 16, "the nearest is 'genre'"),
        ('[upos="NOUN"]', 2, "its model lacks that layer"),
        ('[word="(a"]', 7, "not a regular expression (missing ))"),
        ('"*ość"', 1, "not a regular expression"),
        ('[word="a(?=b)"]', 9, "look-ahead"),
        (r'[word="(.)\1"]', 11, "back-reference"),
        ('[word="[:upper:]"]', 8, "must stand between brackets"),
        ('[word="a"%x]', 10, "the flag %x is not supported"),
        ('[word>="a"]', 2, "not a number"),
        ("[tag_confidence>0.9]", 17, "whole percent"),
        ('[lemma contains "a"]', 2, "contains is for the sets"),
        ("[]{3,2}", 3, "MOST must be at least LEAST"),
        ("[]{1,1001}", 3, "at most 1,000"),
        ("[]+?", 4, "lazy"),
        ("1:[] 2:[] & 1.tag=2.tag", 1, "a label"),
        ('[] :: match.text_genre="news"', 4, "a global constraint"),
        ('(meet "a" "b" -1 1)', 2, "meet"),
        ('"ma" -obj-> _', 6, "a relation"),
        ('/c["NP"]', 1, "a macro"),
        ('[feats matches "a"]', 8, "matches is not supported"),
        ("[] within !<s/>", 4, "write `!within`"),
        ("[] <doc/>", 5, "a whole <doc/> in a sequence"),
        ("(?traditional) []", 1, "strategy (?traditional) is not supported"),
        ('"a\udcff"', 3, "not text in UTF-8"),
    ],
)
def test_a_mistake_gets_its_place_and_its_cause(checker, query, place, words):
    message = f"^character {place} of the query .*{re.escape(words)}"
    with pytest.raises(UserError, match=message), located(query):
        checker.check(parse(query).pattern)


def test_labels_of_the_model_alone_or_of_the_corpus_alone_are_no_mistake(checker):
    query = '[deprel="own_label|root" | pos="pcon"] within <c rel="HD"/> within <doc rok_wydania="2017"/>'
    checker.check(parse(query).pattern)
    assert checker.needs.fields["rok_wydania"].name == "Rok wydania"


@pytest.mark.parametrize(
    ("query", "words"),
    [
        (" ", "is empty"),
        ("<s>", "matches no segment"),
        ("(([]+)+)+", "over 20,000 segments"),
        (f"[{'!' * 5000}word='a']", "over 200 parts"),
        ("(" * 100_001, "the limit is 100,000"),
    ],
    ids=["empty", "edge", "long", "deep", "huge"],
)
def test_a_query_past_a_limit_is_refused(query, words):
    with pytest.raises(UserError, match=words):
        parse(query)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"by": "lema"}, "no attribute or field 'lema': the nearest is 'lemma'"),
        ({"by": "base"}, "needs a query whose matches are spans"),
        ({"where": "gnre=news"}, "no document has the field 'gnre': the nearest is 'genre'"),
        ({"by": "lemma", "count": True}, "not both"),
    ],
)
def test_a_wrong_option_is_refused(tmp_path, options, words):
    corpus = make_corpus(tmp_path / "corpus", [[document("a", [[CAT]], {"genre": "news"})]])
    with pytest.raises(UserError, match=words):
        search(corpus, "[]", **options)
