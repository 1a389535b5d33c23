"""Wall time from a new process to the help text, and to one annotated sentence: the median of seven.

python benchmarks/startup.py
"""

import subprocess
import sys
from pathlib import Path
from statistics import median
from time import perf_counter

COMMAND = str(Path(sys.executable).with_name("annotator"))
SENTENCE = "Zgubiliśmy wczoraj klucze do piwnicy."
CASES = {
    "annotator --help": [COMMAND, "--help"],
    "annotator show TEXT": [COMMAND, "show", SENTENCE],
    "load().annotate(TEXT)": [
        sys.executable,
        "-c",
        f"import annotator; annotator.load().annotate({SENTENCE!r})",
    ],
}


def seconds(command):
    start = perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return perf_counter() - start


if __name__ == "__main__":
    for name, command in CASES.items():
        print(f"{name}: {median(seconds(command) for _ in range(7)):.2f} s")
