"""`annotator project`."""

from pathlib import Path

import click

from annotator.cli.options import overwrite_option

FEATURES = "dependent.upos,dependent.case,head.upos,side,distance"
ALPHA = 0.5

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_SHARE = click.FloatRange(0, 100)


@click.command()
@click.option("--source", required=True, type=_FILE, help="CoNLL-U with trees.")
@click.option(
    "--target", required=True, type=_FILE, help="CoNLL-U with segments and tags, a sentence a pair."
)
@click.option(
    "--alignments",
    required=True,
    multiple=True,
    type=_FILE,
    help="Links such as 0-2, a line a pair. One or more.",
)
@click.argument("more_alignments", metavar="[ALIGNMENTS]...", nargs=-1, type=_FILE)
@click.option("--output", required=True, type=click.Path(path_type=Path), help="The target, with trees.")
@overwrite_option
@click.option("--rules", metavar="NAME|FILE", help="Labels and repairs: polish, or a YAML file.")
@click.option("--no-repairs", is_flag=True, help="Take only the labels from the rules.")
@click.option("--valency", type=_FILE, help="Lines of lemma, argument and relation.")
@click.option(
    "--max-non-projective", metavar="PERCENT", type=_SHARE, default=100, help="Drop trees with more."
)
@click.option(
    "--max-unlabelled", metavar="PERCENT", type=_SHARE, default=100, help="Drop trees with more dep."
)
@click.option(
    "-k", "--k", "k", type=click.IntRange(1, 1000), default=10, show_default=True, help="Trees a pair in EM."
)
@click.option(
    "--iterations", type=click.IntRange(0), default=10, show_default=True, help="Of EM. 0 skips it."
)
@click.option(
    "--alpha", type=click.FloatRange(0, 1, min_open=True, max_open=True), default=ALPHA, show_default=True
)
@click.option("--features", default=FEATURES, show_default=True, help="What makes an arc's type.")
@click.option("--plain", is_flag=True, help="The baseline: copy arcs through one-to-one links, and no more.")
@click.option("--workers", type=click.IntRange(1), help="[default: every core, from 20,000 pairs]")
@click.option("--address", metavar="RAY", help="Run on this Ray cluster.")
def project(
    source: Path,
    target: Path,
    alignments: tuple[Path, ...],
    more_alignments: tuple[Path, ...],
    output: Path,
    overwrite: bool,
    rules: str | None,
    no_repairs: bool,
    valency: Path | None,
    max_non_projective: float,
    max_unlabelled: float,
    k: int,
    iterations: int,
    alpha: float,
    features: str,
    plain: bool,
    workers: int | None,
    address: str | None,
) -> None:
    """Grow a treebank from parallel text, by weighted projection."""
    from annotator.plumbing.progress import Display
    from annotator.projection import graphs
    from annotator.projection.job import project_files
    from annotator.projection.rules import read_rules
    from annotator.projection.steps import Method
    from annotator.projection.valency import read_valency
    from annotator.treebanks.files import File

    names = tuple(features.lower().replace(",", " ").split())
    if not names or set(names) - set(graphs.FEATURES):
        raise click.UsageError(f"--features takes some of: {', '.join(graphs.FEATURES)}")
    if plain and (rules or valency):
        raise click.UsageError("--plain leaves partial trees, which take no --rules or --valency")
    paths = [source, target, *alignments, *more_alignments]
    if pipes := [path for path in paths if not path.is_file()]:
        raise click.UsageError(f"{pipes[0]} is read more than once, so it must be a regular file")
    method = Method(
        k,
        iterations,
        alpha,
        names,
        max_non_projective=max_non_projective,
        max_unlabelled=max_unlabelled,
        plain=plain,
    )
    if rules:
        method.rules = read_rules(rules)
    if no_repairs:
        method.rules.repairs = []
    if valency:
        method.valency = read_valency(File(valency, str(valency)))
    files = [File(path, str(path)) for path in paths]
    with Display() as display:
        counts = project_files(
            files[0],
            files[1],
            files[2:],
            output,
            method,
            overwrite=overwrite,
            workers=workers,
            address=address,
            progress=display.counter("pairs", last_stage="Writing"),
        )
    for outcome, count in counts.items():
        click.echo(f"{count:>12,} {outcome}")
