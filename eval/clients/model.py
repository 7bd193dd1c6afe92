"""A scripted model on loopback, which speaks the APIs of Anthropic, OpenAI and Google.

It answers each request that offers tools with the script's next call, and any other with a few
words. It keeps every request, so that a check can see what a real model would have been told.
"""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

WORDS = "Done."


class Call(NamedTuple):
    tool: str
    arguments: dict
    namespace: str | None = None  # Codex groups each server's tools.


class Model(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script = []  # None stands for the end of a turn.
        self.requests = []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def next_call(self, request):
        self.requests.append(request)
        return self.script.pop(0) if request.get("tools") and self.script else None

    def told(self):
        """The text of each request so far."""
        return [json.dumps(request, ensure_ascii=False) for request in self.requests]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        path = self.path.partition("?")[0]
        api = next((api for end, api in _APIS.items() if path.endswith(end)), None)
        if api is None:
            self.send_error(404)
            return
        events = api(self.server.next_call(request), f"call_{len(self.server.requests)}")
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in events:
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_):
        pass


def _anthropic(call, name):
    usage = {"input_tokens": 10, "output_tokens": 1}
    message = {"id": name, "type": "message", "role": "assistant", "model": "scripted"}
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": WORDS}
    if call:
        block = {"type": "tool_use", "id": name, "name": call.tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call.arguments)}
    reason = "tool_use" if call else "end_turn"
    yield {"type": "message_start", "message": {**message, "content": [], "usage": usage}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
    yield {"type": "message_stop"}


def _openai(call, name):
    text = [{"type": "output_text", "text": WORDS}]
    item = {"type": "message", "role": "assistant", "content": text}
    if call:
        item = {"type": "function_call", "call_id": name, "name": call.tool}
        item |= {"arguments": json.dumps(call.arguments), "namespace": call.namespace}
    yield {"type": "response.created", "response": {"id": name}}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": name}}


def _google(call, name):
    part = {"text": WORDS}
    if call:
        part = {"functionCall": {"id": name, "name": call.tool, "args": call.arguments}}
    content = {"role": "model", "parts": [part]}
    yield {"candidates": [{"content": content, "finishReason": "STOP"}]}


_APIS = {"/messages": _anthropic, "/responses": _openai, ":streamGenerateContent": _google}
