"""Index a corpus in Corpus Workbench and Manatee, and compare their counts with DuckDB's over the Parquet.

    python benchmarks/engines.py corpus

Needs cwb-encode, cwb-makeall, cqp, encodevert, corpinfo and manateesrv on the PATH. The exit status is 1 if
a count differs.
"""

import re
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

import click
import duckdb

from annotator.exports.job import export


class Question(NamedTuple):
    words: str
    sql: str
    cwb: str
    manatee: str


_WITH_HEAD = (
    """tokens t JOIN tokens h ON (h.doc_id, h.sentence, h.position) = (t.doc_id, t.sentence, t.head)"""
)

QUESTIONS = [
    Question("Segments", "tokens", "[]", "[]"),
    Question("The lemma *kot*", "tokens WHERE lemma = 'kot'", '[lemma = "kot"]', '[lemma="kot"]'),
    Question(
        "Nouns in the accusative",
        "tokens WHERE tag LIKE 'subst:%:acc:%'",
        '[pos = "subst" & case = "acc"]',
        '[pos="subst" & case="acc"]',
    ),
    Question(
        "Objects of *mieć*",
        f"{_WITH_HEAD} WHERE t.relation = 'obj' AND h.lemma = 'mieć'",
        '[deprel = "obj" & head_lemma = "mieć"]',
        '[deprel="obj" & head_lemma="mieć"]',
    ),
    Question(
        "NPs at any depth",
        "tokens, unnest(string_split(spine, '>')) AS nodes(category) WHERE category = 'NP'",
        '/c["NP"]',
        '<c_NP piece="1"/>',
    ),
    Question(
        "Segments that head an NP",
        "tokens WHERE list_contains(string_split(spine, '>'), 'NP')",
        '[phrase contains "NP"]',
        '[phrase="NP"]',
    ),
    Question(
        "Surnames inside a person's name",
        "tokens WHERE regexp_matches(ne, '-persName\\|(.*\\|)?B-persName\\.surname')",
        '/ne["persName.surname"]',
        '<ne type="persName.surname"/> within <ne type="persName"/>',
    ),
    Question(
        'The segments `"`, `&`, `<` and `(`',
        """tokens WHERE token IN ('"', '&', '<', '(')""",
        """[word = '["&<(]']""",
        '[word="[\\"&<(]"]',
    ),
]


def run(*command: str | Path, script: str = "") -> str:
    result = subprocess.run(command, input=script, capture_output=True, text=True)
    if result.returncode:
        raise click.ClickException(result.stdout + result.stderr)
    return result.stdout


def cwb_count(folder: Path, query: str) -> int:
    """CQP gives one match for a range, so NPs are counted a depth at a time: two may share their segments."""
    queries = [query]
    if query == '/c["NP"]':
        depths = re.findall(r"<c_piece.*", (folder / "macros.cqp").read_text())
        queries = [depth.replace("$0", "NP") for depth in depths]
    script = f'CORPUS;\ndefine macro < "{folder}/macros.cqp";\nset MatchingStrategy traditional;\n'
    script += "".join(f"A = {one};\nsize A;\n" for one in queries)
    return sum(map(int, run("cqp", "-c", "-r", folder / "registry", script=script).splitlines()[1:]))


def manatee_count(folder: Path, query: str) -> int:
    """Regions too full for their structure stand in further ones, such as `c_NP__2`."""
    structures = re.findall(r"^STRUCTURE (c_NP\b|c_NP__\d+)", (folder / "corpus").read_text(), re.MULTILINE)
    queries = {query.replace("c_NP", name) for name in structures} or {query}
    script = "".join(f"set a corpus {one}\nsync a\nlen a\n" for one in queries)
    return sum(map(int, run("manateesrv", folder / "corpus", script=script).split()[::2]))


@click.command(help=__doc__)
@click.argument("corpus")
def main(corpus: str) -> None:
    database = duckdb.connect()
    database.read_parquet(f"{corpus}/tokens/*.parquet").create_view("tokens")
    differing = []
    with tempfile.TemporaryDirectory() as temporary:
        cwb, manatee = (
            export(corpus, name, Path(temporary, name), name="corpus").path for name in ("cwb", "manatee")
        )
        for folder in (cwb, manatee):
            run(folder / "encode.sh")
        print("| Query | DuckDB | Corpus Workbench | Manatee |\n|---|---:|---:|---:|")
        for question in QUESTIONS:
            expected = database.sql(f"SELECT count(*) FROM {question.sql}").fetchall()[0][0]
            counts = [expected, cwb_count(cwb, question.cwb), manatee_count(manatee, question.manatee)]
            print(f"| {question.words} | {' | '.join(f'{count:,}' for count in counts)} |")
            if len(set(counts)) > 1:
                differing.append(question.words)
    if differing:
        raise click.ClickException(f"the counts differ: {'; '.join(differing)}")


if __name__ == "__main__":
    main()
