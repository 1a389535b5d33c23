"""The choice of an engine for a model and a device. Only the chosen one is imported."""

from importlib.util import find_spec
from typing import TYPE_CHECKING, Literal

from safetensors.numpy import load_file

from annotator.errors import UserError
from annotator.kernels.forward import instruction_sets
from annotator.model.base_encoder import TORCH_ADVICE, require_base_encoder
from annotator.model.card import Card, SmallShape
from annotator.model.engine import LocalEngine
from annotator.model.folder import PROOF, ModelFolder

if TYPE_CHECKING:
    from annotator.model.gpu_engine import GpuEngine


def cpu_library(card: Card) -> Literal["native", "onnx", "torch"]:
    """What runs a model's network on this processor."""
    if isinstance(card.encoder, SmallShape) and card.precision == "int8" and instruction_sets():
        return "native"
    return "torch" if card.adapters else "onnx"


def local_engine(folder: ModelFolder, device: str = "cpu", threads: int = 1) -> LocalEngine:
    if device != "cpu":
        return gpu_engine(folder, device)
    require_base_encoder(folder.card)
    library = cpu_library(folder.card)
    if library == "native":
        from annotator.model.native.engine import NativeEngine

        return NativeEngine(folder, threads)
    if library == "torch":
        from annotator.model.torch_engine import TorchEngine

        return TorchEngine.load(folder, threads)
    from annotator.model.onnx_engine import OnnxEngine

    return OnnxEngine(folder, threads)


def gpu_engine(folder: ModelFolder, device: str) -> "GpuEngine":
    """One that has given the model's known answers. If the model stores none, the CPU works them out."""
    if not find_spec("torch"):
        raise UserError(f"device {device!r} needs torch: {TORCH_ADVICE}")
    from annotator.model.gpu_engine import GpuEngine
    from annotator.model.proof import make_proof

    require_base_encoder(folder.card)
    is_stored = PROOF in folder.card.files
    proof = load_file(folder.path / PROOF) if is_stored else make_proof(folder, local_engine(folder))
    return GpuEngine.load(folder, device, proof)
