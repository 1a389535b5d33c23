"""The job files and the cluster file that the repository ships."""

import json
from importlib.util import find_spec
from pathlib import Path

import jsonschema
import yaml
from support import ROOT, annotator

from annotator.corpus.reader import Corpus
from annotator.runtime.settings import load_job

CLUSTER = yaml.safe_load((ROOT / "cluster.yaml").read_text())


def test_the_cluster_file_meets_rays_schema():
    schema = Path(find_spec("ray").origin).parent / "autoscaler/ray-schema.json"
    jsonschema.validate(CLUSTER, json.loads(schema.read_text()))
    groups = CLUSTER["available_node_types"]
    assert CLUSTER["head_node_type"] in groups
    assert all(groups[name]["min_workers"] < groups[name]["max_workers"] for name in ("cpu", "gpu"))


def test_the_cluster_can_grow_to_the_large_job():
    job = load_job(ROOT / "jobs/kwjp-cluster.yaml", {"inputs": ("s3://bucket/texts",), "workers": None})
    group = CLUSTER["available_node_types"]["gpu"]
    assert job.gpus <= group["max_workers"] * group["resources"]["GPU"]
    assert job.workers <= job.gpus * group["resources"]["CPU"]


def test_the_laptop_job_runs_as_it_is(tmp_path):
    result = annotator("run", "--job", "jobs/laptop.yaml", "--output", tmp_path, cwd=ROOT)
    assert result.returncode == 0, result.stderr
    assert Corpus.open(tmp_path).counts.sentences > 0
