"""Real servers on loopback, behind real HAProxy with the configuration that is shipped."""

import os
import random
import re
import shutil
import socket
import subprocess
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from models import ROOT
from servers import Served, eventually, fetch

TOKEN = "one-token-for-all-the-nodes"
NODES = ["isqs-0", "isqs-1"]
_taken: set[int] = set()


def free_port() -> int:
    """One below those that the system hands out, so that it stays free while its server is down."""
    while True:
        port = random.SystemRandom().randrange(20000, 32000)
        with socket.socket() as probe:
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                continue
        if port not in _taken:
            _taken.add(port)
            return port


def make_certificate(folder: Path) -> Path:
    """As a Kubernetes secret has it: tls.crt, with tls.key beside it."""
    making = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=isqs -keyout tls.key -out tls.crt"
    names = ["-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(["openssl", *making.split(), *names], cwd=folder, check=True, capture_output=True)
    return folder / "tls.crt"


@dataclass
class Ports:
    grpc: int = field(default_factory=free_port)
    http: int = field(default_factory=free_port)

    @property
    def address(self) -> str:
        return f"127.0.0.1:{self.grpc}"

    def in_place_of(self, text: str, host: str) -> str:
        return text.replace(f"{host}:50051", f"127.0.0.1:{self.grpc}").replace(f"{host}:8080", f"127.0.0.1:{self.http}")


class Cluster(ExitStack):
    def __init__(self, folder: Path, *flags: str) -> None:
        super().__init__()
        self._folder, self._flags = folder, flags
        self.ports = {name: Ports() for name in NODES}
        self.nodes: dict[str, Served] = {}
        for name in NODES:
            self.start(name)

    def start(self, name: str) -> None:
        (self._folder / name).mkdir(exist_ok=True)
        ports = ["--port", str(self.ports[name].grpc), "--http-port", str(self.ports[name].http)]
        peers = ", ".join(f"{peer}={place.address}" for peer, place in self.ports.items())
        node = Served(self._folder / name, *ports, *self._flags, ISQS_NODE=name, ISQS_PEERS=peers, ISQS_TOKEN=TOKEN)
        self.nodes[name] = self.enter_context(node)

    def kill(self, name: str) -> None:
        self.nodes[name].process.kill()
        self.nodes[name].process.wait()

    def proxy(self, certificate: Path | None = None) -> Ports:
        """Only the addresses differ from the file's, and the number of nodes."""
        text = (ROOT / "deploy" / "haproxy.cfg").read_text("utf-8")
        for name, ports in self.ports.items():
            text = ports.in_place_of(text, f"{name}.nodes.isqs.svc.cluster.local")
        front = Ports()
        text = front.in_place_of(re.sub(r".*cluster\.local.*\n", "", text), "")
        file = self._folder / f"haproxy-{front.grpc}.cfg"
        file.write_text(text, "utf-8")
        program = shutil.which("haproxy") or "/usr/sbin/haproxy"
        variables = {"CERTIFICATE": str(certificate)} if certificate else {}
        process = self.enter_context(subprocess.Popen([program, "-db", "-f", file], env=os.environ | variables))
        self.callback(process.terminate)
        url = f"{'https' if certificate else 'http'}://127.0.0.1:{front.http}/readyz"
        eventually(lambda: process.poll() is not None or fetch(url, authority=certificate)[0] == 200)
        assert process.poll() is None
        return front
