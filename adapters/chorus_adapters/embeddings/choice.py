"""Read `model.json`, which records the sentence model that a member chose on this machine.

The file is in the state folder. `install.py` writes it, and `loading.py` loads the model it names.
"""

import json
from pathlib import Path
from typing import NamedTuple


class Choice(NamedTuple):
    name: str  # as the member gave it
    folder: str
    file: str  # the ONNX file in that folder
    identity: str  # a hash of the model's name and files, under which its vectors are stored
    unrelated: float = 0.0  # the model's usual cosine for two texts with nothing in common


def choice_file(state: Path) -> Path:
    return state / "model.json"


def read_choice(state: Path) -> Choice:
    return Choice(**json.loads(choice_file(state).read_bytes()))
