"""Let hooks use the sentence model of a running CHORUS process, through a local connection.

A hook has no time to load a model of its own. The MCP server calls `lend`, which starts a server
thread, and a hook connects to it with `borrowed`, both through `chorus/wiring.py`. The server
leaves its address and a key in its *record*, a file that only the user can read. Both sides prove
that they have the key before any text is sent.

A request is the JSON list `[sentence, title, text]`. The answer is a number that says how close in
meaning the sentence is to that text of a note: 0 if they are unrelated, and about 1 at most.
"""

import json
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from chorus import system
from chorus.model.search.relevance import Compare
from chorus.model.text import printable

if TYPE_CHECKING:
    from multiprocessing.connection import Connection, Listener

    from chorus.ports.embeddings import Embedder

_FOLDER = "model-servers"  # in the state folder, with one record for each server
_ANSWER_SECONDS = 1


def lend(state: Path) -> None:
    """Serve the member's sentence model until this process ends, if they have chosen one."""
    from chorus_adapters.embeddings.choice import choice_file

    if choice_file(state).exists():
        name = f"chorus-{os.urandom(8).hex()}"
        threading.Thread(target=_listen, args=(state, name), daemon=True).start()


@contextmanager
def borrowed(state: Path) -> Iterator[Compare | None]:
    """Yield a way to compare texts, or None if no model is running. Using it may raise OSError."""
    connection = _connect_to_any(state / _FOLDER)
    if connection is None:
        yield None
        return
    with connection:
        yield lambda *texts: _ask(connection, texts)


def _connect_to_any(folder: Path) -> "Connection | None":
    for record in folder.glob("chorus-*"):
        if connection := _connect(record):
            return connection
    return None


def _connect(record: Path) -> "Connection | None":
    from multiprocessing import AuthenticationError
    from multiprocessing.connection import Client

    try:
        address, key = json.loads(record.read_bytes())
        return Client(address, authkey=bytes.fromhex(key))
    except (ConnectionRefusedError, FileNotFoundError):
        _forget(record)  # Its process has ended.
    except (OSError, EOFError, ValueError, AuthenticationError):
        pass
    return None


def _ask(connection: "Connection", texts: tuple[str, ...]) -> float:
    connection.send_bytes(json.dumps(texts).encode())
    with suppress(EOFError):
        if connection.poll(_ANSWER_SECONDS):
            return float(connection.recv_bytes())
    raise ConnectionError("The sentence model did not answer.")


def _listen(state: Path, name: str) -> None:
    """Load the model, then accept connections and answer each in a thread of its own."""
    from multiprocessing import AuthenticationError

    from chorus_adapters.embeddings.loading import load_model

    model = load_model(state).model
    if model is None:
        return  # A recall tells the member why the model did not load.
    with suppress(OSError), _listener(state / _FOLDER / name) as listener:
        while True:
            with suppress(ConnectionError, EOFError, AuthenticationError):
                answering = threading.Thread(target=_answer, args=(model, listener.accept()))
                answering.daemon = True
                answering.start()


def _listener(record: Path) -> "Listener":
    """Start listening at a new address, and write the record by which hooks find it."""
    from multiprocessing.connection import Listener

    address, key = system.local_address(record.name), os.urandom(16)
    listener = Listener(address, authkey=key)
    record.parent.mkdir(mode=0o700, exist_ok=True)
    record.write_text(json.dumps([address, key.hex()]), encoding="utf-8")
    return listener


def _answer(model: "Embedder", connection: "Connection") -> None:
    """Answer one hook's requests until it closes the connection."""
    from chorus_adapters.embeddings.arithmetic import closest

    embed_sentence = lru_cache(lambda sentence: model.embed_question(sentence, ()))
    embed_passage = lru_cache(model.embed_note)
    with connection, suppress(EOFError, OSError):
        while True:
            sentence, title, text = map(printable, json.loads(connection.recv_bytes()))
            passage_vectors = embed_passage(title, text).data
            [(cosine, _)] = closest([passage_vectors], embed_sentence(sentence))
            closeness = max(cosine - model.unrelated, 0) / (1 - model.unrelated)
            connection.send_bytes(str(closeness).encode())


def _forget(record: Path) -> None:
    """Delete the record and the socket that a process has left behind."""
    with suppress(OSError, ValueError):
        address, _ = json.loads(record.read_bytes())
        record.unlink()
        os.unlink(address)
