"""Index a corpus in Corpus Workbench and Manatee, and compare their counts with those of `annotator search`.

    python benchmarks/engines.py corpus

Needs cwb-encode, cwb-makeall, cqp, encodevert, corpinfo and manateesrv on the PATH. The exit status is 1 if
a count differs.
"""

import re
import subprocess
import tempfile
import warnings
from pathlib import Path
from typing import NamedTuple

import click

from annotator.exports.job import export
from annotator.search.results import search


class Question(NamedTuple):
    """A query, and its spelling in each engine that can't take it as it is.

    CWB names each depth of nesting apart. A query with `#` is run for every depth and the counts are added,
    and `ANY(...)` is a condition that holds at some depth.
    """

    query: str
    cwb: str | None = None
    manatee: str | None = None


# All three must give the same count.
AGREED = [
    Question("[]"),
    Question('"się"'),
    Question('[lemma="kot"]'),
    Question('[lemma="by[ćł]|zosta(ć|wać)"]'),
    Question(r'[word="\w+ość"]'),
    Question(r'[word="[[:upper:]]{2,}" | word="\d+([.,]\d+)?"]'),
    Question(r'[word="\p{Lu}[^\W\d]+"]'),
    Question(r'[word="[\"&<(]|\."]', cwb=r"""[word='["&<(]|\.']"""),
    Question('[word="ŻE|Ś.*|ŁAT.*"%c]', manatee='[word="(?i)ŻE|Ś.*|ŁAT.*"]'),
    Question('[word="(?i)już" & normal!="Już"]'),
    Question('[pos="subst" & case="acc"]'),
    Question('[case!="nom" & number!="_"]'),
    Question('[tag="adj:pl:.*" & !(gender="m1" | degree="pos") | pos="adjp"]'),
    Question('[deprel="obj.*" & head_lemma="mieć"]'),
    Question('[ud_deprel="obl.*" & ud_head_pos="praet" & ud_head_distance="-[0-9]"]'),
    Question('[head="0" & head_lemma="_" & position!="1"]'),
    Question('[feats="Case=Gen" & upos="NOUN"]', cwb='[feats contains "Case=Gen" & upos="NOUN"]'),
    Question('[phrase="NP"]', cwb='[phrase contains "NP"]'),
    Question('[tag_confidence<="60"]', cwb="[int(tag_confidence)<=60]"),
    Question('[pos="adj"] [pos="subst"]'),
    Question('[pos="subst"] [pos="subst"]'),
    Question('[pos="interp"] [] [pos="subst"]'),
    Question('[pos="interp"] [] [pos="subst"] within <s/>', cwb='[pos="interp"] [] [pos="subst"] within s'),
    Question('[pos="interp"] [] within <p/>', cwb='[pos="interp"] [] within p'),
    Question('[pos="interp"] [] within <doc/>', cwb='[pos="interp"] [] within text'),
    Question('[pos="prep"] []{2} [case="loc"]'),
    Question('[case="gen"]{3}'),
    Question('[pos="prep"] [pos="adj"]* [pos="subst"]'),
    Question('[pos="prep"] [pos="adj"]{1,3} [pos="subst"]'),
    Question('"nie" [pos="adv"]? [pos="fin" | pos="praet"]'),
    Question('[pos="prep"] ([pos="adj"] [pos="subst"] | [pos="num"] [pos="subst"] | [pos="ppron3"])'),
    Question('([pos="subst"] ","){2} [pos="subst"]'),
    Question('<s> [pos="conj"]'),
    Question('[pos!="interp"] </s>'),
    Question("<s/>", cwb="<s> []"),
    Question(
        '<s/> containing [lemma="być"] [pos="adj"]',
        cwb='<s> []* [lemma="być"] [pos="adj"] within s',
    ),
    Question(
        '[pos="adj"] within <doc id=".*[0-4]"/>',
        cwb='[pos="adj"] :: match.text_id=".*[0-4]"',
    ),
    Question('<c_NP piece="1"/>', cwb='<c_piece#="1"> <c_cat#="NP"> []'),
    Question('<c_PrepNP/> containing [pos="num"]', cwb='<c_cat#="PrepNP"> []* [pos="num"] within c#'),
    Question('[pos="adj"] within <c_NP/>', cwb='[pos="adj"] :: ANY(match.c_cat#="NP")'),
    Question('<ne type="placeName.*" & derived="no"/>', cwb='<ne_type#="placeName.*"> <ne_derived#="no"> []'),
    Question('<ne base="Pol.*"/>', cwb='<ne_base#="Pol.*"> []'),
    Question(
        '<ne type="persName.surname"/> within <ne type="persName"/>',
        cwb='<ne_type#="persName.surname"> []* </ne_type#> '
        ':: ANY(match.ne_type#="persName") & ANY(matchend.ne_type#="persName")',
    ),
    Question(r'[word="\p{Lu}.*"] !within <ne/>', cwb=r'[word="\p{Lu}.*"] :: !match.ne_type'),
]

# The engines differ on these. Manatee gives every match, and CWB those of its standard strategy.
DISPUTED = [
    Question('[pos="adj"]+ [pos="subst"]'),
    Question('[pos="adj"]? [pos="subst"] [case="gen"]*'),
    Question('[lemma="mieć"] []{0,5} [case="acc"]'),
    Question('"że" [pos!="interp"]* [pos="fin|praet"]'),
    Question('[pos="subst"] ([pos="conj"] [pos="subst"] | [case="gen"]){1,3}'),
]


def run(*command: str | Path, script: str = "") -> subprocess.CompletedProcess[str]:
    result = subprocess.run(command, input=script, capture_output=True, text=True)
    if result.returncode:
        raise click.ClickException(result.stdout + result.stderr)
    return result


def own_count(corpus: str, query: str) -> int:
    return int(search(corpus, query, count=True)["count"][0].as_py())


def cwb_count(folder: Path, question: Question) -> int:
    query = question.cwb or question.query
    structure = "c" if "<c_" in query or ".c_" in query else "ne"
    registry = (folder / "registry" / "corpus").read_text()
    depths = re.findall(rf"^STRUCTURE {structure}(\d*)\b", registry, re.MULTILINE)

    def at_any_depth(found: re.Match[str]) -> str:
        return f"({' | '.join(found[1].replace('#', depth) for depth in depths)})"

    query = re.sub(r"ANY\((.*?)\)", at_any_depth, query)
    queries = [query.replace("#", depth) for depth in depths] if "#" in query else [query]
    script = "CORPUS;\n" + "".join(f"A = {one};\nsize A;\n" for one in queries)
    result = run("cqp", "-c", "-r", folder / "registry", script=script)
    if "Error" in result.stderr:
        raise click.ClickException(f"{query}: {result.stderr}")
    return sum(map(int, result.stdout.splitlines()[1:]))


def manatee_count(folder: Path, question: Question) -> int:
    """Regions too full for their structure stand in further ones, such as `c_NP__2`."""
    query = question.manatee or question.query
    structures = re.findall(r"^STRUCTURE (c_NP\b|c_NP__\d+)", (folder / "corpus").read_text(), re.MULTILINE)
    if "within <c_NP/>" in query:
        queries = {query.replace("<c_NP/>", " | ".join(f"<{name}/>" for name in structures))}
    else:
        queries = {query.replace("c_NP", name) for name in structures} or {query}
    script = "".join(f"set a corpus {one}\nsync a\nlen a\n" for one in queries)
    return sum(map(int, run("manateesrv", folder / "corpus", script=script).stdout.split()[::2]))


def row(query: str, *counts: int) -> None:
    cell = query.replace("|", r"\|")
    print(f"| `{cell}` | {' | '.join(f'{count:,}' for count in counts)} |")


@click.command(help=__doc__)
@click.argument("corpus")
def main(corpus: str) -> None:
    warnings.simplefilter("ignore", UserWarning)
    differing = []
    with tempfile.TemporaryDirectory() as temporary:
        cwb, manatee = (
            export(corpus, name, Path(temporary, name), name="corpus").path for name in ("cwb", "manatee")
        )
        for folder in (cwb, manatee):
            run(folder / "encode.sh")
        print("| Query | `search` | Corpus Workbench | Manatee |\n|---|---:|---:|---:|")
        for question in AGREED:
            counts = (
                own_count(corpus, question.query),
                cwb_count(cwb, question),
                manatee_count(manatee, question),
            )
            row(question.query, *counts)
            if len(set(counts)) > 1:
                differing.append(question.query)
        print("\n| Query | `search` | Manatee | `search`, `(?standard)` | Corpus Workbench |")
        print("|---|---:|---:|---:|---:|")
        for question in DISPUTED:
            every = own_count(corpus, question.query), manatee_count(manatee, question)
            standard = own_count(corpus, f"(?standard) {question.query}"), cwb_count(cwb, question)
            row(question.query, *every, *standard)
            if len(set(every)) > 1 or len(set(standard)) > 1:
                differing.append(question.query)
    if differing:
        raise click.ClickException(f"the counts differ: {'; '.join(differing)}")
    print(f"\nAll {len(AGREED) + len(DISPUTED)} queries agree.")


if __name__ == "__main__":
    main()
