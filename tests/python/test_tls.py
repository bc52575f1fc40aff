"""TLS on both ports, and what browsers may ask of the gateway."""

import socket
import subprocess
from collections.abc import Iterator
from pathlib import Path

import pytest
from guarded import TOKEN, Guarded, WebSocket, bearer, refusal, run
from models import BASIN
from servers import PATIENCE, eventually, fetch

import isqs

NEW_KEY = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"


@pytest.fixture(scope="module")
def files(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """A root, an intermediate and a server's certificate, and some that cannot serve."""
    folder = tmp_path_factory.mktemp("certificates")
    names = "subjectAltName=DNS:localhost,DNS:sim.example.org,IP:127.0.0.1"
    authority = "-addext keyUsage=critical,keyCertSign"
    for command in [
        f"req -x509 {NEW_KEY} -subj /CN=root {authority} -keyout root.key -out root.pem",
        f"req -x509 {NEW_KEY} -subj /CN=other {authority} -keyout other.key -out other.pem",
        f"req -x509 {NEW_KEY} -subj /CN=mid {authority} -CA root.pem -CAkey root.key -keyout mid.key -out mid.pem",
        f"req -x509 {NEW_KEY} -subj /CN=own -CA mid.pem -CAkey mid.key -keyout own.key -out own.pem -addext {names} "
        "-addext basicConstraints=CA:false",
        "req -new -key own.key -subj /CN=old -out old.csr",
        "x509 -req -in old.csr -key own.key -days -1 -out old.pem",
        "pkey -in own.key -aes128 -passout pass:sesame -out locked.key",
        "x509 -in own.pem -outform DER -out own.der",
    ]:
        subprocess.run(["openssl", *command.split()], cwd=folder, check=True, capture_output=True)
    chain = (folder / "own.pem").read_text() + (folder / "mid.pem").read_text()
    (folder / "chain.pem").write_bytes(chain.replace("\n", "\r\n").encode("utf-8-sig"))
    (folder / "cut.pem").write_text(chain[:-200])
    return folder


@pytest.fixture(scope="module")
def secure(files: Path) -> Iterator[Guarded]:
    with Guarded(files, "--tls-cert", "chain.pem", "--tls-key", "own.key", authority=files / "root.pem") as server:
        yield server


def test_every_road_works_over_tls(secure: Guarded, files: Path) -> None:
    assert secure.url.startswith("https://")
    plant = secure.owner.create(BASIN)
    assert secure.post("Simulator/Act", TOKEN, {"sessionId": plant.id, "statements": "tap := 1"}).status == 200
    assert len(secure.post("Simulator/ListScenarios", TOKEN).text) > 50_000
    page = WebSocket(secure, bearer(TOKEN))
    assert "opened" in page.exchange({"open": {"sessionId": plant.id}})
    assert "acted" in page.exchange({"act": {"statements": "lid := true"}})
    reach = ["--server", secure.address, "--token", TOKEN, "--tls-ca", str(files / "root.pem")]
    assert run("shell", "--session", plant.id, *reach, typed="tap == 1 and lid\n") == (0, "true\n")
    secure.owner.end(plant.id)
    assert page.receive()["error"]["reason"] == "SESSION_ENDED"
    assert page.receive() is None


def test_a_call_ends_when_its_client_hangs_up(secure: Guarded) -> None:
    plant = secure.owner.create(BASIN)
    plant.run_in_real_time()
    joined = secure.post("Simulator/JoinSession", TOKEN, {"sessionId": plant.id, "idleTimeout": "1s"})
    body = f'{{"sessionId": "{plant.id}", "participantId": "{joined.text.split(chr(34))[3]}", "duration": 1e6}}'
    head = f"Host: localhost\r\nAuthorization: Bearer {TOKEN}\r\nContent-Type: application/json\r\n"
    with secure.connect() as client:
        client.sendall(
            f"POST /isqs.v1.Simulator/Advance HTTP/1.1\r\n{head}Content-Length: {len(body)}\r\n\r\n{body}".encode()
        )
    eventually(lambda: len(plant.info().participants) == 1)


def test_a_client_without_tls_or_without_trust_is_told_so(secure: Guarded, files: Path) -> None:
    with pytest.raises(isqs.Error, match="If it has TLS"):
        isqs.connect(secure.address, token=TOKEN).sessions()
    with pytest.raises(isqs.Error, match="an authority that this client trusts"):
        isqs.connect(secure.address, token=TOKEN, ca_file=files / "other.pem").sessions()
    with pytest.raises(ValueError, match="holds no certificate"):
        isqs.connect(secure.address, ca_file=files / "own.key")
    status, said = run("token", "list", "x", "--server", secure.address, "--tls")
    assert status == 2 and "an authority that this client trusts" in said
    status, said = fetch(f"http://127.0.0.1:{secure.http_port}/")
    assert status == 400 and "HTTPS" in said
    for port in (secure.port, secure.http_port):
        with socket.create_connection(("127.0.0.1", port), PATIENCE) as garbled:
            garbled.sendall(b"\x16\x03\x01\x00\x05hello")
    assert refusal(secure.owner.sessions) == "not refused"


@pytest.mark.parametrize(
    "certificate, key, message",
    [
        ("chain.pem", "", "needs both"),
        ("absent.pem", "own.key", "cannot read absent.pem"),
        ("own.key", "chain.pem", "holds no certificate in PEM"),
        ("own.der", "own.key", "holds no certificate in PEM"),
        ("cut.pem", "own.key", "damaged"),
        ("chain.pem", "chain.pem", "holds no private key in PEM"),
        ("chain.pem", "other.key", "does not match"),
        ("chain.pem", "locked.key", "has a passphrase"),
        ("old.pem", "own.key", "expired on"),
    ],
)
def test_bad_files_keep_the_server_from_starting(files: Path, certificate: str, key: str, message: str) -> None:
    flags = ["--tls-cert", certificate, *(["--tls-key", key] if key else [])]
    status, said = run("serve", "--attached", "--port", "0", "--db", "unused.db", *flags, folder=files)
    assert status == 2 and message in said


def test_over_tls_the_certificates_names_are_the_servers_own(secure: Guarded) -> None:
    page = secure.http("GET /", headers={"Host": "sim.example.org", "Origin": "https://sim.example.org"})
    assert page.status == 200 and "max-age" in page.headers["Strict-Transport-Security"]
    assert "Strict-Transport-Security" not in secure.http("GET /").headers
    assert secure.http("GET /", headers={"Host": "sim.example.org", "Origin": "http://sim.example.org"}).status == 403


def test_host_and_origin_are_checked_beyond_loopback_and_behind_a_proxy(tmp_path: Path) -> None:
    hosts = ["--allowed-hosts", "Sim.example.org,*.class.example.org"]
    with Guarded(tmp_path, "--host", "0.0.0.0", *hosts, "--allowed-origins", "https://lms.example.org/") as server:
        for host, origin, status in [
            ("192.0.2.7:8080", "http://192.0.2.7:8080", 200),
            ("[2001:db8::7]:8080", "", 200),
            (socket.gethostname(), "", 200),
            ("sim.example.org", "https://sim.example.org", 200),
            ("sim.example.org:443", "https://sim.example.org", 200),
            ("a.class.example.org:8443", "https://a.class.example.org:8443", 200),
            ("localhost", "https://lms.example.org", 200),
            ("rebound.example.net", "http://rebound.example.net", 403),
            ("sim.example.org.example.net", "", 403),
            ("notclass.example.org", "", 403),
            ("localhost:80@example.net", "", 403),
            ("", "", 403),
            ("sim.example.org", "https://sim.example.org:8443", 403),
            ("sim.example.org", "https://a.class.example.org", 403),
            ("sim.example.org", "http://lms.example.org", 403),
            ("sim.example.org", "null", 403),
        ]:
            headers = {"Host": host, "X-Forwarded-Host": "localhost", **({"Origin": origin} if origin else {})}
            assert server.post("Tokens/GetAccess", TOKEN, headers=headers).status == status, (host, origin)
            assert WebSocket(server, {**headers, **bearer(TOKEN)}).status == (101 if status == 200 else status)

        asked = server.http("OPTIONS /isqs.v1.Simulator/Act", headers={"Origin": "https://lms.example.org"})
        assert asked.headers["Access-Control-Allow-Origin"] == "https://lms.example.org"
        assert "Authorization" in asked.headers["Access-Control-Allow-Headers"]
        page = server.http("GET /").headers
        assert "Access-Control-Allow-Origin" not in page
        assert (page["X-Frame-Options"], page["X-Content-Type-Options"]) == ("DENY", "nosniff")
        assert "default-src 'self'" in page["Content-Security-Policy"]


@pytest.mark.parametrize("flag, value", [("hosts", "https://sim.example.org"), ("origins", "lms.example.org")])
def test_a_malformed_host_or_origin_keeps_the_server_from_starting(tmp_path: Path, flag: str, value: str) -> None:
    status, said = run("serve", "--attached", "--port", "0", f"--allowed-{flag}", value, folder=tmp_path)
    assert status == 2 and f'not "{value}"' in said
