"""Adapters on a tiny encoder, from training to a job."""

import json
import shutil
import sys
import threading
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pyarrow.parquet as pq
import pytest
import torch
from safetensors.torch import load_file
from support import annotator as command
from training_support import TEXT, agreement, run_job, write_encoder

import annotator
from annotator.errors import UserError
from annotator.model import base_encoder
from annotator.model.card import BaseEncoder
from annotator.model.folder import ModelFolder, checksum
from annotator.model.gpu_engine import GpuEngine
from annotator.model.network.storage import load_merged_network, load_network
from annotator.model.torch_engine import TorchEngine
from annotator.pipeline.annotator import Annotator
from annotator.runtime import machine

LAYERS = ["segments", "upos", "ud"]
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


@pytest.fixture(scope="module")
def adapted(corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("adapted")
    name = write_encoder(folder / "hf", "xlm-roberta", width=128, n_layers=2)
    adapters = {"rank": 4, "n_layers": 1}
    encoder = {"kind": "pretrained", "name": name, "window": 24, "n_subwords": 120, "adapters": adapters}
    return ModelFolder.find(
        run_job(folder, [corpus], encoder=encoder, layers=LAYERS, adapter_learning_rate=0.01, head_replays=1)
    )


@pytest.fixture
def base(adapted):
    return adapted.card.adapters.base


def test_only_the_adapters_and_the_heads_are_stored(adapted, base):
    stored = load_file(adapted.path / "weights.safetensors")
    in_encoder = [name for name in stored if ".transformer." in name]
    assert len(in_encoder) == 6 * 2 * 2  # A table and its scales, for both halves of six adapters.
    assert all(".layer.1." in name and ".lora_" in name for name in in_encoder)
    assert all(stored[name].any() for name in in_encoder)
    assert "network.onnx" not in adapted.card.files
    assert base.files == {"model.safetensors": checksum(Path(base.name) / "model.safetensors")}


def test_merged_in_eight_bits_it_agrees_with_the_adapters_in_floats(adapted, labelled):
    model = annotator.load(adapted.path)
    unmerged = TorchEngine(load_network(adapted), adapted.card.encoder)
    table = model.annotate([TEXT])
    assert not any("lora" in name for name, _ in model._engine.network.named_modules())
    assert agreement(labelled, table, "upos") > 0.9
    for column in ("upos", "ud_head"):
        assert agreement(Annotator(adapted, unmerged).annotate([TEXT]), table, column) > 0.95
    assert model.annotate(["Kot śpi.", TEXT], ids=["0", "1"]).slice(3) == table


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda:0", marks=needs_gpu)])
def test_in_padded_buckets_and_bfloat16_it_gives_the_same_labels(adapted, device):
    engine = GpuEngine(load_merged_network(adapted), adapted, torch.device(device), bfloat16=True)
    expected, table = annotator.load(adapted.path).annotate(TEXT), Annotator(adapted, engine).annotate(TEXT)
    assert agreement(expected, table, "ud_head") > 0.95


def test_fine_tuning_goes_on_from_the_adapters(tmp_path, adapted, corpus):
    rates = {"learning_rate": 1e-9, "adapter_learning_rate": 1e-9}
    path = run_job(tmp_path, [corpus | {"repeat": 1}], start_from=str(adapted.path), layers=LAYERS, **rates)
    before, after = (load_network(folder).state_dict() for folder in (adapted, ModelFolder.find(path)))
    torch.testing.assert_close(after, before, atol=1e-5, rtol=0)


def test_a_folder_stands_in_and_its_weights_are_checked(tmp_path, adapted, base, monkeypatch):
    monkeypatch.setenv("ANNOTATOR_ENCODER", str(tmp_path))
    with pytest.raises(UserError, match=r"there is no .*model\.safetensors: set ANNOTATOR_ENCODER"):
        annotator.load(adapted.path)
    weights = Path(shutil.copy(Path(base.name) / "model.safetensors", tmp_path))
    assert len(annotator.load(adapted.path).annotate("Kot śpi.")) == 3

    weights.write_bytes(weights.read_bytes()[:-4] + b"\1\2\3\4")
    (tmp_path / "a.txt").write_text("Kot śpi.", "utf-8")
    result = command("run", tmp_path / "a.txt", "--model", adapted.path, "--output", tmp_path / "out")
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "by its checksum" in result.stderr
    assert not (tmp_path / "out").exists()


def test_without_torch_the_extra_is_named(adapted, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(UserError, match="needs torch: install the torch extra"):
        annotator.load(adapted.path)


class Hub(BaseHTTPRequestHandler):
    def __init__(self, content, downloads, *arguments):
        self.content, self.downloads = content, downloads
        super().__init__(*arguments)

    def do_HEAD(self):
        self.send_response(200)
        for name, value in {
            "X-Repo-Commit": "a" * 40,
            "ETag": "b" * 40,
            "Content-Length": len(self.content),
        }.items():
            self.send_header(name, str(value))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.downloads.append(self.path)
        self.wfile.write(self.content)

    def log_message(self, *_):
        pass


def test_the_encoder_is_downloaded_once_and_an_absent_hub_is_named(tmp_path, base, monkeypatch, capsys):
    content, downloads = (Path(base.name) / "model.safetensors").read_bytes(), []
    on_hub = BaseEncoder(name="tiny/encoder", revision="a" * 40, files=base.files, n_bytes=2_200_000_000)
    with HTTPServer(("127.0.0.1", 0), partial(Hub, content, downloads)) as server:
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr("huggingface_hub.constants.ENDPOINT", address)
        template = address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr("huggingface_hub.constants.HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        folder = base_encoder.fetch(on_hub)
        server.shutdown()
    assert "Downloading tiny/encoder (2.2 GB)" in capsys.readouterr().err
    assert base_encoder.fetch(on_hub) == folder
    assert [path for path in downloads if "/resolve/" in path] == [
        f"/tiny/encoder/resolve/{'a' * 40}/model.safetensors"
    ]

    shutil.rmtree(tmp_path / "cache")
    with pytest.raises(
        UserError, match=r"cannot download the model\.safetensors of tiny/encoder.*ANNOTATOR_ENCODER"
    ):
        base_encoder.fetch(on_hub)


def test_memory_limits_the_workers_that_run_the_encoder(adapted, monkeypatch):
    card = adapted.card
    monkeypatch.setattr(machine, "count_cores", lambda: 16)
    monkeypatch.setattr(machine, "free_memory", lambda: 3 * machine.worker_memory(card) + 1)
    assert (machine.count_workers(card, 0), machine.count_workers(card, 1)) == (3, 15)
    assert machine.count_workers(ModelFolder.find("pl-fast").card, 0) == 16
    assert machine.count_cluster_workers({"CPU": 16, "memory": 1}, card, 0) == 1


def test_an_encoder_actor_runs_it_from_the_driver_s_folder(tmp_path, adapted, base, monkeypatch):
    model = Path(shutil.copytree(adapted.path, tmp_path / "model"))
    card = json.loads((model / "card.json").read_bytes())
    card["encoder"]["adapters"]["base"]["name"] = str(tmp_path / "gone")
    (model / "card.json").write_text(json.dumps(card))
    monkeypatch.setenv("ANNOTATOR_ENCODER", base.name)
    (tmp_path / "a.txt").write_text(TEXT, "utf-8")
    result = command("run", tmp_path / "a.txt", "--model", model, "--output", tmp_path / "out", "--gpus", 1)
    assert result.returncode == 0, result.stderr
    table = pq.read_table(tmp_path / "out" / "tokens")
    assert agreement(annotator.load(model).annotate(TEXT, table["doc_id"][0].as_py()), table, "upos") > 0.97
