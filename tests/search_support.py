"""A small corpus of real annotation for the documented queries, and the command run in this process."""

import json
import signal
from unittest.mock import patch

import corpus_support
from click.testing import CliRunner

from annotator.cli.main import cli
from annotator.corpus.records import ModelIdentity

TEXTS = {
    "a": "Anna Nowak ma kota i psa. Pracuje w Muzeum Narodowym. Jej siostra czeka na długi list.",
    "b": "Jan Kowalski ma bardzo stary dom w Krakowie. Kupił dwa koty. Żona lubi Muzeum Narodowe.",
}
METADATA = {
    "a": {"genre": "news", "year": 2017, "date": "2017-05-03"},
    "b": {"genre": "prose", "year": 2019, "date": "2019-11-20"},
}


def command(*arguments):
    """Its result. A UserError is raised."""
    handler = signal.getsignal(signal.SIGTERM)
    try:
        return CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)
    finally:
        signal.signal(signal.SIGTERM, handler)


def annotate_texts(model, path):
    documents = [
        {"doc_id": doc_id, "text": text, "metadata": json.dumps(METADATA[doc_id]), "language": "pl"}
        for doc_id, text in TEXTS.items()
    ]
    tokens = model.annotate(TEXTS.values(), ids=list(TEXTS))
    # Base forms are made only for a model that has the dictionary.
    with patch.object(
        corpus_support, "MODEL", ModelIdentity(name="pl-fast", hash="0" * 64, dictionary="sgjp")
    ):
        return corpus_support.write_corpus(path, [(documents, tokens)])
