"""A real ONNX model, so small that it is made here: each word it knows stands for one subject."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from chorus.errors import NotFound, UsageError
from chorus_adapters.disk.lock import locked
from tests.team import process, write

SUBJECTS = [("car", "automobile", "wagen"), ("dog", "puppy", "hund"), ("tea",), ("invoices",)]


def make_model(folder, subjects=SUBJECTS):
    onnx = pytest.importorskip("onnx", reason="needs onnx, whose numpy cannot run under Wine")
    import numpy as np
    from onnx import TensorProto, helper, numpy_helper

    words = ["[UNK]", *(word for subject in subjects for word in subject)]
    table = np.zeros((len(words), len(subjects)), "f4")
    for column, subject in enumerate(subjects):
        table[[words.index(word) for word in subject], column] = 1
    graph = helper.make_graph(
        [helper.make_node("Gather", ["table", "input_ids"], ["last_hidden_state"])],
        "subjects",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, [1, None])],
        [helper.make_tensor_value_info("last_hidden_state", TensorProto.FLOAT, None)],
        [numpy_helper.from_array(table, "table")],
    )
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 14)])
    (folder / "onnx").mkdir(parents=True)
    onnx.save(model, folder / "onnx" / "model.onnx")
    vocabulary = {word: number for number, word in enumerate(words)}
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {"type": "Lowercase"},
        "pre_tokenizer": {"type": "Whitespace"},
        "model": {"type": "WordLevel", "unk_token": "[UNK]", "vocab": vocabulary},
    }
    write(folder, "tokenizer.json", json.dumps(tokenizer))
    return str(folder)


@pytest.fixture
def model(tmp_path):
    return make_model(tmp_path / "model")


@pytest.fixture
def memory(alice):
    alice.write("Fleet.md", "## Tea\nGreen, never black.\n## Garage\nWe sold the automobile.\n")
    alice.write("Rex.md", "The puppy saw a veterinarian.")
    return alice


def paths(recalled):
    return [hit.path for hit in recalled.hits]


def state_of(memory):
    return memory._config.state


def test_a_question_in_other_words_finds_its_passage(memory, model):
    embedded = memory.embed(model, wait=True)
    assert (embedded.model, embedded.done) == (model, embedded.total)
    hit = memory.recall("Wo ist der Wagen?").hits[0]
    assert (hit.path, hit.snippet) == ("Fleet.md", "We sold the automobile.")


def test_the_notes_are_read_by_a_process_that_outlives_the_command(memory, model):
    assert process("embed", model, "--vault", memory.root, "--json").json["done"] == 0
    deadline = time.monotonic() + 120
    while (embedded := memory.embed()).done < embedded.total and time.monotonic() < deadline:
        time.sleep(0.2)
    assert paths(memory.recall("hund")) == ["Rex.md"]


def test_recall_does_not_wait_for_the_model_and_says_so(memory, model):
    with locked(state_of(memory) / "vectors.lock", "another process"):
        other = threading.Thread(target=memory.embed, args=[model])
        other.start()
        other.join()
        found = process("recall", "puppy", "--vault", memory.root, "--json").json
    assert found["hits"][0]["path"] == "Rex.md"
    assert "has read 0 of" in found["notices"][0]


def test_a_note_that_was_just_changed_does_not_fall_behind(memory, model, mocker):
    memory.write("Bello.md", "Another puppy, with a long tail and a loud bark, came in May.")
    memory.embed(model, wait=True)
    mocker.patch("chorus_adapters.index.embed_notes.start_in_background")
    memory.write("Rex.md", "The puppy is vaccinated.")
    assert paths(memory.recall("is the puppy vaccinated?"))[0] == "Rex.md"


def test_vectors_follow_edits_and_outlast_the_index(memory, model):
    memory.embed(model, wait=True)
    memory.write("Rex.md", "Quarterly invoices are overdue.")
    memory.embed(wait=True)
    assert paths(memory.recall("hund")) == []
    for file in state_of(memory).glob("index.sqlite*"):
        file.unlink()
    recalled = memory.recall("wagen")
    assert (paths(recalled), recalled.notices) == (["Fleet.md"], ())


def test_one_models_vectors_are_never_compared_with_anothers(memory, model, tmp_path):
    memory.embed(model, wait=True)
    memory.embed(make_model(tmp_path / "other", SUBJECTS[::-1]), wait=True)
    assert paths(memory.recall("hund")) == ["Rex.md"]


def test_a_damaged_file_of_vectors_is_made_again(memory, model):
    memory.embed(model, wait=True)
    (state_of(memory) / "vectors.sqlite").write_bytes(b"not a database" * 100)
    memory.embed(wait=True)
    assert paths(memory.recall("hund")) == ["Rex.md"]


def test_it_can_be_turned_off(memory, model):
    memory.embed(model, wait=True)
    assert memory.embed(off=True, wait=True).model != model
    assert paths(memory.recall("hund")) == []


def test_a_write_does_not_load_the_model(memory, model, mocker):
    memory.embed(model, wait=True)
    load = mocker.patch("chorus_adapters.embeddings.sentence_model.load")
    assert memory.append("Rex", "The puppy saw a veterinarian again.").related
    load.assert_not_called()


@pytest.mark.parametrize(
    ("files", "error", "message"),
    [
        ({}, NotFound, "neither a folder nor a Hugging Face id"),
        ({"tokenizer.json": "{}"}, UsageError, "exported to ONNX"),
        ({"tokenizer.json": "{}", "model.onnx": "junk"}, UsageError, "does not run"),
    ],
)
def test_a_bad_model_leaves_the_good_one_in_use(memory, model, tmp_path, files, error, message):
    memory.embed(model, wait=True)
    for name, content in files.items():
        write(tmp_path / "bad", name, content)
    with pytest.raises(error, match=message):
        memory.embed(str(tmp_path / "bad"))
    assert paths(memory.recall("hund")) == ["Rex.md"]


def test_a_model_that_has_gone_leaves_words_and_a_notice(memory, model, tmp_path):
    memory.embed(model, wait=True)
    (tmp_path / "model").rename(tmp_path / "moved")
    found = process("recall", "puppy", "--vault", memory.root, "--json").json
    assert found["hits"][0]["path"] == "Rex.md"
    assert "chorus embed --off" in found["notices"][0]


def test_only_naming_a_model_asks_the_hub(memory, model, monkeypatch):
    asked = []

    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        for words in (["embed", model, "--wait"], ["recall", "hund"]):
            assert process(*words, "--vault", memory.root).status == 0
        assert asked == []
        ran = process("embed", "acme/no-such-model", "--vault", memory.root)
        server.shutdown()
    assert "could not be downloaded" in ran.err
    assert any("acme/no-such-model" in path for path in asked)
