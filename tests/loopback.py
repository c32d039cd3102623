"""A scripted OpenAI-compatible server on the loopback interface.

    with Loopback(lambda call: "SELECT 1") as server:
        ...  # use server.url as the api_base; server.calls holds what it was sent

The callback runs in a thread for each connection, and returns the reply's text or a `Response`.
"""

import json
import socket
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Call:
    number: int  # counts from 0, in order of arrival
    path: str
    headers: dict  # names in lower case
    body: dict

    @property
    def model(self):
        return self.body.get("model")

    @property
    def prompt(self):
        """The text of all messages."""
        return "\n".join(str(message.get("content") or "") for message in self.body.get("messages", []))


@dataclass
class Response:
    body: object = b""  # bytes and text go as they are, anything else as JSON
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0  # seconds, cut short when the server stops
    drop: bool = False  # close this connection without answering
    die: bool = False  # stop the whole server without answering


def chat(text="", *, finish="stop", tools=(), reasoning=None, tokens=(10, 5), **response):
    """A chat completion. `tools` holds (name, arguments) pairs, and `tokens=None` leaves usage out."""
    message = {"role": "assistant", "content": text}
    if reasoning:
        message["reasoning_content"] = reasoning
    if tools:
        message["tool_calls"] = [_tool_call(number, *tool) for number, tool in enumerate(tools)]
    choice = {"index": 0, "finish_reason": finish, "message": message}
    body = {"id": "1", "object": "chat.completion", "created": 1, "model": "loopback", "choices": [choice]}
    if tokens:
        body["usage"] = dict(
            zip(("prompt_tokens", "completion_tokens", "total_tokens"), (*tokens, sum(tokens)), strict=True)
        )
    return Response(body, **response)


def error(status, message="failed", *, code=None, **response):
    return Response({"error": {"message": message, "type": code, "code": code}}, status, **response)


def dead_url():
    """An api_base on which nothing listens."""
    with socket.create_server(("127.0.0.1", 0)) as unused:
        return f"http://127.0.0.1:{unused.getsockname()[1]}/v1"


def _tool_call(number, name, arguments):
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return {"id": f"call_{number}", "type": "function", "function": {"name": name, "arguments": text}}


class Loopback(ThreadingHTTPServer):
    """`models` is what GET /models answers: names, a `Response`, or None for a server with no listing."""

    request_queue_size = 256

    def __init__(self, reply=lambda call: "SELECT 1", *, models=None, port=0, tls=None):
        super().__init__(("127.0.0.1", port), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.reply = reply
        self.models = models
        self.calls = []  # each POST
        self.gets = []
        self.port = self.server_address[1]
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}/v1"
        self.stopped = threading.Event()
        self.lock = threading.Lock()
        self.connections = []
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def stop(self):
        self.shutdown()
        self.socket.close()
        for connection in self.connections:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        self.stopped.set()

    def __exit__(self, *_):
        self.stop()

    def process_request(self, request, client_address):
        self.connections.append(request)
        super().process_request(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):  # Clients hang up when they cancel a call.
            super().handle()

    def do_GET(self):
        self._record(self.server.gets, {})
        models = self.server.models
        if models is None or not self.path.endswith("/models"):
            self._send(error(404, "Not found"))
        elif isinstance(models, Response):
            self._send(models)
        else:
            self._send(Response({"object": "list", "data": [{"id": name} for name in models]}))

    def do_CONNECT(self):
        self._send(Response("<html>Sign in to the proxy</html>", 407))

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        if body:
            reply = self.server.reply(self._record(self.server.calls, json.loads(body)))
            self._send(chat(reply) if isinstance(reply, str) else reply)

    def _record(self, calls, body):
        headers = {name.lower(): value for name, value in self.headers.items()}
        with self.server.lock:
            calls.append(Call(len(calls), self.path, headers, body))
            return calls[-1]

    def _send(self, response):
        self.server.stopped.wait(response.delay)
        if response.die:
            self.server.stop()
        if response.drop or self.server.stopped.is_set():
            self.close_connection = True
            return
        body = response.body
        if not isinstance(body, bytes):
            body = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(response.status)
        headers = {"content-type": "application/json", "content-length": len(body)}
        for name, value in (headers | {name.lower(): v for name, v in response.headers.items()}).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
