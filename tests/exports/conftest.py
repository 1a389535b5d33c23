import pytest
from exports_support import make_corpus, mixed_shards, sentences_of

from annotator.exports.job import export
from annotator.exports.rendering import batches


@pytest.fixture(scope="session")
def mixed(tmp_path_factory):
    return make_corpus(tmp_path_factory.mktemp("corpus") / "mixed", mixed_shards())


@pytest.fixture(scope="session")
def sentences():
    return sentences_of(mixed_shards())


@pytest.fixture(scope="session")
def exported(mixed, tmp_path_factory):
    """The mixed corpus in a format, written once. Small batches cut its documents and paragraphs."""
    folder = tmp_path_factory.mktemp("exports")

    def path(format_name):
        if not (folder / format_name).exists():
            with pytest.MonkeyPatch.context() as patch:
                patch.setattr(batches, "BATCH_ROWS", 23)
                export(mixed, format_name, folder / format_name)
        return folder / format_name

    return path
