"""`annotator project` in one process, from files to file, at k = 10 with the Polish rules.

    python benchmarks/projection.py SOURCE TARGET ALIGNMENTS... [--ids tatoeba]

jobs/projection/run.sh makes the files.
"""

import argparse
import resource
import tempfile
from itertools import compress
from pathlib import Path
from time import process_time

from annotator.cli.project import ALPHA, FEATURES
from annotator.projection.job import project_files
from annotator.projection.rules import read_rules
from annotator.projection.steps import Method
from annotator.treebanks.files import File


def selected(paths, prefix, folder):
    """Copies of the files that hold only the pairs whose sent_id begins with the prefix."""
    ends = ["\n\n"] * 2 + ["\n"] * (len(paths) - 2)
    with paths[1].open(encoding="utf-8") as target:
        wanted = [line.startswith(f"# sent_id = {prefix}") for line in target if line.startswith("# sent_id")]
    for number, (path, end) in enumerate(zip(paths, ends, strict=True)):
        items = compress(path.read_text("utf-8").split(end), wanted)
        (folder / str(number)).write_text("".join(item + end for item in items), "utf-8")
        yield File(folder / str(number), str(path))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--ids", help="only the pairs whose target's sent_id begins with this")
    options = parser.parse_args()
    method = Method(10, 10, ALPHA, tuple(FEATURES.split(",")), read_rules("polish"))
    with tempfile.TemporaryDirectory() as folder:
        files = [File(path, str(path)) for path in options.files]
        if options.ids:
            files = list(selected(options.files, options.ids, Path(folder)))
        start = process_time()
        counts = project_files(files[0], files[1], files[2:], Path(folder, "out"), method, workers=1)
        seconds = process_time() - start
    print(f"{counts['pairs read']:,} pairs, {counts['pairs read'] / seconds:,.0f} a CPU second")
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3:.0f} MB")


if __name__ == "__main__":
    main()
