"""The learnt tables in `text/data/` that the scripts in `jobs/lemmas/` make."""

import gzip
from functools import cache
from pathlib import Path
from sys import intern

FOLDER = Path(__file__).parent.parent / "data"


@cache
def table(name: str) -> dict[str, str]:
    """Each line's key and value."""
    cells = gzip.decompress((FOLDER / f"{name}.tsv.gz").read_bytes()).decode().replace("\n", "\t").split("\t")
    return dict(zip(cells[:-1:2], map(intern, cells[1::2]), strict=True))
