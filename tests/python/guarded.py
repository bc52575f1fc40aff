"""A server that needs a token, and the roads into it that the SDK does not take."""

import http.client
import json
import os
import socket
import ssl
import struct
import subprocess
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from models import BINARY
from servers import PATIENCE, Served

import isqs

TOKEN = "a-token-for-the-tests-alone"


def refusal(call: Callable[[], object]) -> str:
    """The reason for which it fails."""
    try:
        call()
    except isqs.Error as error:
        return error.reason or error.code
    return "not refused"


def run(*arguments: str, folder: Path | None = None, typed: str = "", **variables: str) -> tuple[int, str]:
    """The status and both streams of a command of `isqs`."""
    done = subprocess.run(
        [BINARY, *arguments],
        cwd=folder,
        env={**os.environ, **variables},
        input=typed,
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )
    return done.returncode, done.stdout + done.stderr


@dataclass
class Response:
    status: int
    headers: http.client.HTTPMessage
    text: str

    @property
    def reason(self) -> str:
        return str(json.loads(self.text).get("reason", ""))


class Guarded(Served):
    """Whatever it listens on, it is reached on loopback."""

    def __init__(self, folder: Path, *flags: str, token: str = TOKEN, authority: Path | None = None) -> None:
        super().__init__(folder, "--port", "0", "--http-port", "0", *flags, ISQS_TOKEN=token)
        self.port, self.http_port = (int(place.rpartition(":")[2]) for place in (self.address, self.url))
        self.address = f"127.0.0.1:{self.port}"
        self._authority = authority
        self.owner = self.client(token)

    def __enter__(self) -> "Guarded":
        return self

    def client(self, token: str) -> isqs.Client:
        return isqs.connect(self.address, token=token, ca_file=self._authority)

    def guest(self, session_id: str, role: str, **terms: Any) -> isqs.Client:
        return self.client(self.owner.create_join_token(session_id, role, **terms).token)

    def connect(self) -> socket.socket:
        plain = socket.create_connection(("127.0.0.1", self.http_port), PATIENCE)
        if self._authority is None:
            return plain
        return ssl.create_default_context(cafile=self._authority).wrap_socket(plain, server_hostname="localhost")

    def http(self, line: str, token: str = "", headers: Mapping[str, str] = {}, body: Any = None) -> Response:
        """`line` is such as `GET /`."""
        connection = http.client.HTTPConnection("127.0.0.1", self.http_port)
        connection.sock = self.connect()
        signed = {"Content-Type": "application/json", **({"Authorization": f"Bearer {token}"} if token else {})}
        method, path = line.split()
        connection.request(method, path, body, {**signed, **headers})
        response = connection.getresponse()
        answer = Response(response.status, response.headers, response.read().decode())
        connection.close()
        return answer

    def post(self, method: str, token: str, request: object = {}, headers: Mapping[str, str] = {}) -> Response:
        return self.http(f"POST /isqs.v1.{method}", token, headers, json.dumps(request))


class WebSocket:
    """The client's side of RFC 6455, in JSON."""

    def __init__(self, server: Guarded, headers: Mapping[str, str]) -> None:
        self._socket = server.connect()
        self._file = self._socket.makefile("rb")
        upgrade = {"Upgrade": "websocket", "Connection": "Upgrade", "Sec-WebSocket-Version": "13"}
        every = {"Host": "localhost", "Sec-WebSocket-Key": "AAECAwQFBgcICQoLDA0ODw==", **upgrade, **headers}
        lines = "".join(f"{name}: {value}\r\n" for name, value in every.items())
        self._socket.sendall(f"GET /isqs.v1.Simulator/Interact HTTP/1.1\r\n{lines}\r\n".encode())
        self.status = int(self._file.readline().split()[1])
        self.headers = http.client.parse_headers(self._file)

    def send(self, request: object) -> None:
        payload = json.dumps(request).encode()
        size = len(payload)
        length = bytes([0x80 | size]) if size < 126 else b"\xfe" + struct.pack("!H", size)
        self._socket.sendall(b"\x81" + length + bytes(4) + payload)

    def receive(self) -> Any:
        """The next message but for frames; None once the server closes."""
        while (head := self._file.read(2)) and head[0] != 0x88:
            size = head[1] if head[1] < 126 else int.from_bytes(self._file.read(2 if head[1] == 126 else 8), "big")
            payload = self._file.read(size)
            if head[0] == 0x81 and "frame" not in (message := json.loads(payload)):
                return message
        return None

    def exchange(self, request: object) -> Any:
        self.send(request)
        return self.receive()


def bearer(token: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {token}"}
