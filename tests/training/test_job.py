import re

import pytest
from support import ROOT, SHARED, in_process, needs_shared
from training_support import run_job, write_job

from annotator.errors import UserError
from annotator.training.job import read_job


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"epoks": 3}, "epoks: Extra inputs"),
        ({"layers": ["tags"]}, "layers.0: Input should be"),
        ({"raw_text": ["nowhere.txt"]}, "nowhere.txt does not exist"),
        ({"output": "${runs}/x"}, "${runs} is not among the parameters"),
        ({"corpora_from": "job.yaml"}, "corpora_from goes round in a circle"),
        ({"corpora_from": "other.yaml"}, "other.yaml: No such file"),
    ],
)
def test_a_wrong_job_gets_one_line(tmp_path, corpus, settings, message):
    result = in_process("train", write_job(tmp_path, [corpus], **settings))
    assert result.returncode == 1
    assert message in result.stderr and len(result.stderr.splitlines()) == 1


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"layers": ["spines"]}, "needs the dependencies layer"),
        ({"layers": ["sentences"]}, "nothing for the network"),
        ({"device": "cuda:99"}, "no device 'cuda:99'"),
        ({"start_from": "pl-quick"}, "unknown model"),
    ],
)
def test_an_impossible_job_names_its_cause(tmp_path, corpus, settings, message):
    with pytest.raises(UserError, match=message):
        run_job(tmp_path, [corpus], **settings)


def test_overrides_reach_parameters_and_settings(tmp_path, corpus):
    path = write_job(tmp_path, [corpus], parameters={"runs": "a"}, output="${runs}/model")
    job = read_job(path, {"runs": "b", "epochs": "7"})
    assert (str(job.output), job.epochs) == ("b/model", 7)


STAGES = re.search(r"for stage in (.*); do", (ROOT / "jobs" / "pl-all.sh").read_text())[1].split()


@needs_shared
@pytest.mark.parametrize("name", [*STAGES, "nerkor", "mpdt"])
def test_the_recipes_are_valid_and_need_only_earlier_stages(tmp_path, name):
    job = read_job(ROOT / "jobs" / f"{name}.yaml", {"data": str(SHARED / "data"), "runs": str(tmp_path)})
    assert (job.name, job.output) == (name, tmp_path / name)
    earlier = [str(tmp_path / stage) for stage in STAGES[: STAGES.index(name)]] if name in STAGES else []
    assert {job.start_from, *(corpus.teacher for corpus in job.corpora)} <= {None, "pl-fast", *earlier}


def test_a_job_takes_and_amends_the_corpora_of_another(tmp_path, corpus):
    (tmp_path / "first").mkdir()
    write_job(tmp_path / "first", [corpus | {"credit": "${who}"}, corpus | {"name": "kept"}], epochs=9)
    amended = [corpus | {"name": "added"}, {"name": "example", "repeat": 0.5}]
    path = write_job(tmp_path, amended, corpora_from="first/job.yaml", parameters={"who": "Ours"})
    job = read_job(path, {})
    assert [(item.name, item.repeat) for item in job.corpora] == [
        ("example", 0.5),
        ("kept", 10),
        ("added", 10),
    ]
    assert (job.corpora[0].credit, job.corpora[0].derive_spines, job.epochs) == ("Ours", True, 2)
