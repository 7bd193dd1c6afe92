"""Find or download a sentence model, test it, and save it as this machine's choice.

This is the work of `chorus embed MODEL`. No other module downloads a model.
"""

import hashlib
import json
import os
import re
from pathlib import Path

from chorus.errors import NotFound, Unsupported, UsageError
from chorus_adapters.disk.files import disk_errors, replace
from chorus_adapters.embeddings.choice import Choice, choice_file

# Where publishers put the model, with the smaller and faster forms first.
_MODEL_FILES = [
    f"{folder}{name}.onnx"
    for name in ("model_quantized", "model_int8", "model_quint8_avx2", "model")
    for folder in ("onnx/", "")
]
_EXAMPLE = "such as Xenova/all-MiniLM-L6-v2"


def choose_model(state: Path, name: str) -> None:
    """Use the model in this folder, or with this Hugging Face id. A failure changes nothing."""
    try:
        from chorus_adapters.embeddings.sentence_model import SentenceModel

        folder = _folder_of(name)
    except ImportError as error:
        raise Unsupported(
            f"A sentence model needs the sentence extra ({error}). "
            'In the CHORUS checkout, run: pip install ".[sentence]"'
        ) from None
    file = next((path for path in _MODEL_FILES if (folder / path).is_file()), None)
    if file is None or not (folder / "tokenizer.json").is_file():
        raise _not_onnx(name)
    try:
        choice = Choice(name, str(folder), file, _identity(name, folder, file))
        # This tests the model, and records how alike it finds texts that have nothing in common.
        choice = choice._replace(unrelated=SentenceModel(choice).measure_unrelated())
    except (OSError, ValueError) as error:
        raise UsageError(
            f"{name} does not run as a sentence model ({str(error)[:200]}). Try one {_EXAMPLE}."
        ) from None
    with disk_errors("record the model"):
        state.mkdir(parents=True, exist_ok=True)
        temporary = choice_file(state).with_suffix(".new")
        temporary.write_text(json.dumps(choice._asdict()), encoding="utf-8")
        replace(temporary, choice_file(state))


def _identity(name: str, folder: Path, file: str) -> str:
    """Hash the model's name and files, which together decide what vector a text gets."""
    digest = hashlib.sha256(Path(name).name.encode(errors="replace"))
    for relative in _files_of_model(file):
        path = folder / relative
        if path.is_file():
            with path.open("rb") as opened:
                digest.update(hashlib.file_digest(opened, "sha256").digest())
    return digest.hexdigest()[:16]


def _files_of_model(model_file: str) -> list[str]:
    return [model_file, f"{model_file}_data", "tokenizer.json", "1_Pooling/config.json"]


def _folder_of(name: str) -> Path:
    """Return the model's folder. If `name` is a Hugging Face id, download the model first."""
    if os.path.isdir(os.path.expanduser(name)):
        return Path(os.path.expanduser(name)).resolve()
    if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name):
        raise NotFound(f"{name[:200]!r} is neither a folder nor a Hugging Face id, {_EXAMPLE}.")
    from huggingface_hub import list_repo_files, snapshot_download

    try:
        offered = list_repo_files(name)
        file = next((path for path in _MODEL_FILES if path in offered), None)
        folder = snapshot_download(name, allow_patterns=_files_of_model(file)) if file else None
    except Exception as error:  # noqa: BLE001 - It lets its HTTP library's errors through.
        cause = str(error).strip().partition("\n")[0][:200]
        raise NotFound(
            f"{name} could not be downloaded from Hugging Face ({cause}). Check its id and the "
            "network, or download it yourself and name its folder."
        ) from None
    if folder is None:
        raise _not_onnx(name)
    return Path(folder)


def _not_onnx(name: str) -> UsageError:
    return UsageError(
        f"{name} needs a tokenizer.json and a model.onnx, which may be in onnx/. "
        f"Name a model that was exported to ONNX, {_EXAMPLE}."
    )
