"""The choice of an engine for a model and a device."""

from annotator.errors import UserError
from annotator.model.base_encoder import TORCH_ADVICE, require_base_encoder
from annotator.model.engine import LocalEngine
from annotator.model.folder import ModelFolder


def local_engine(folder: ModelFolder, device: str = "cpu", threads: int = 1) -> LocalEngine:
    """Torch for a GPU or a model with adapters, or else ONNX Runtime. Only the chosen one is imported."""
    require_base_encoder(folder.card)
    if device == "cpu" and not folder.card.adapters:
        from annotator.model.onnx_engine import OnnxEngine

        return OnnxEngine(folder, threads)
    try:
        from annotator.model.torch_engine import TorchEngine
    except ModuleNotFoundError as error:
        raise UserError(f"device {device!r} needs {error.name}: {TORCH_ADVICE}") from error
    return TorchEngine(folder, device, threads)
