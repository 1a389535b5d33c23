"""The built package carries all that the main job needs."""

import os
import shutil
import subprocess
import sys
import zipfile

import pyarrow.parquet as pq
from support import ROOT


def test_a_wheel_built_from_the_sdist_runs_a_job_outside_the_checkout(tmp_path):
    left_out = shutil.ignore_patterns(".*", "*.so", "*.egg-info", "__pycache__")
    source = tmp_path / "source"
    for folder in ("annotator", "kernels"):
        shutil.copytree(ROOT / folder, source / folder, ignore=left_out)
    for file in ("pyproject.toml", "setup.py", "MANIFEST.in", "README.md", "LICENSE"):
        shutil.copy(ROOT / file, source)
    # This spares the sdist's step Cython's work. It packs none of it, so the wheel's step does it all.
    if (translated := ROOT / "build/cython").is_dir():
        shutil.copytree(translated, source / "build/cython")
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, source]
    subprocess.run(build, check=True, capture_output=True, env=os.environ | {"CFLAGS": "-O0 -g0"})

    site = tmp_path / "site"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    assert {path.name.partition("-")[0] for path in site.iterdir()} == {"annotator"}
    # The working folder comes first on the path, so this is the wheel's package and not the checkout's.
    run = [sys.executable, "-m", "annotator", "run", "annotator/example.txt", "--output", tmp_path / "corpus"]
    subprocess.run(run, check=True, capture_output=True, cwd=site)
    assert pq.read_table(tmp_path / "corpus" / "tokens")["token"][0].as_py() == "Latarnia"
    built = {path.name.partition(".")[0] for path in (site / "annotator" / "kernels").glob("*.so")}
    assert built == {path.stem for path in (ROOT / "kernels").glob("*.pyx")}
