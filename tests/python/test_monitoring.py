"""Metrics, probes and logs."""

import json
import os
import re
import shutil
import subprocess
from datetime import datetime, timezone
from pathlib import Path

import pytest
from guarded import TOKEN, Guarded, WebSocket, bearer, refusal, run
from models import BASIN, ROOT
from servers import Served, eventually, fetch

import isqs


def promtool() -> Path:
    """Debian's package is only unpacked, since installing it would start a Prometheus."""
    if found := shutil.which("promtool"):
        return Path(found)
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "isqs" / "prometheus"
    if not (folder / "promtool").exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        steps = (
            "apt-get -qq download prometheus && dpkg-deb -x *.deb all && mv all/usr/bin/promtool . && rm -r all *.deb"
        )
        subprocess.run(steps, shell=True, cwd=folder, check=True)
    return folder / "promtool"


def scrape(server: Guarded) -> dict[str, float]:
    lines = server.http("GET /metrics", TOKEN).text.splitlines()
    return {name: float(value) for name, value in (line.split() for line in lines if not line.startswith("#"))}


def test_metrics_count_what_was_done_and_hold_nothing_of_it(tmp_path: Path) -> None:
    with Guarded(tmp_path) as server:
        session, other = server.owner.create(BASIN, name="Ann"), server.owner.create(BASIN)
        other.run_in_real_time()
        session.set("tap", 1)
        assert refusal(lambda: session.set("tap", 3)) == "OUT_OF_RANGE"
        session.ask("state")
        page = WebSocket(server, bearer(TOKEN))
        page.exchange({"open": {"sessionId": session.id}})
        page.exchange({"act": {"statements": "lid := true"}})
        page.exchange({"watch": {}})
        server.post("Simulator/ListSessions", "a-token-that-is-wrong")
        server.post("Simulator/MadeUp", TOKEN)

        expected = {
            "isqs_ready": 1,
            "isqs_sessions_running": 2,
            "isqs_sessions_real_time": 1,
            "isqs_participants": 3,
            "isqs_watchers": 1,
            "isqs_bad_tokens_total": 1,
            'isqs_calls_total{method="CreateSession",outcome="OK"}': 2,
            'isqs_calls_total{method="Act",outcome="OK"}': 2,
            'isqs_calls_total{method="Act",outcome="OUT_OF_RANGE"}': 1,
            'isqs_calls_total{method="Question",outcome="OK"}': 1,
            'isqs_call_duration_seconds_bucket{method="Act",le="+Inf"}': 3,
            f'isqs_build_info{{version="{isqs.__version__}"}}': 1,
        }
        eventually(lambda: scrape(server)["isqs_watchers"])
        found = scrape(server)
        assert {name: found.get(name) for name in expected} == expected
        assert found["isqs_database_bytes"] >= (tmp_path / "isqs.db").stat().st_size
        assert 1e6 < found["process_resident_memory_bytes"] < 1e10

        text = server.http("GET /metrics", TOKEN).text
        assert subprocess.run([promtool(), "check", "metrics"], input=text, text=True).returncode == 0
        assert [word for word in (TOKEN, session.id, "Ann", "MadeUp", str(tmp_path)) if word in text] == []
        manual = (ROOT / "docs" / "operating.md").read_text("utf-8")
        assert [name for name in re.findall(r"^# TYPE (isqs\w+)", text, re.M) if name not in manual] == []

        server.owner.erase(other.id)
        eventually(lambda: scrape(server)["isqs_sessions_real_time"] == 0)


@pytest.mark.parametrize("flags, statuses", [([], [401, 403, 200]), (["--public-metrics"], [200, 200, 200])])
def test_metrics_need_the_servers_token_and_probes_none(tmp_path: Path, flags: list[str], statuses: list[int]) -> None:
    with Guarded(tmp_path, *flags) as server:
        guest = server.owner.create_join_token(server.owner.create(BASIN).id, "instructor").token
        assert [server.http("GET /metrics", token).status for token in ("", guest, TOKEN)] == statuses
        for path in ("/healthz", "/readyz"):
            assert server.http(f"GET {path}", headers={"Host": "pod.internal"}).text == "ok\n"
        assert server.http("GET /metrics", TOKEN, {"Host": "pod.internal"}).status == 403


@pytest.mark.skipif(subprocess.run(["sh", "-c", "unshare -rm true"]).returncode != 0, reason="it needs a small disk")
def test_a_server_whose_disk_is_nearly_full_is_alive_and_not_ready(tmp_path: Path) -> None:
    (tmp_path / "disk").mkdir()
    starter = tmp_path / "on-a-small-disk"
    starter.write_text(
        "#!/bin/sh\n"
        'exec unshare -rm sh -c \'mount -t tmpfs -o size=8m tmpfs disk && exec "$ISQS_BINARY" "$@"\' - "$@"\n'
    )
    starter.chmod(0o755)
    with Served(tmp_path, "--port", "0", "--db", "disk/isqs.db", program=starter) as server:
        assert fetch(f"{server.url}/healthz")[0] == 200
        status, text = fetch(f"{server.url}/readyz")
        assert status == 503 and "disk" in text
        assert "\nisqs_ready 0\n" in fetch(f"{server.url}/metrics")[1]


def test_every_line_of_a_json_log_is_json(tmp_path: Path) -> None:
    database = os.fsdecode(b"not \xff utf-8 \x1b[2J\n.db")
    flags = ["--port", "0", "--log-format", "json", "--log-level", "debug", "--db", database]
    with Served(tmp_path, *flags, GRPC_VERBOSITY="debug", GRPC_TRACE="api", TZ="Asia/Tokyo") as server:
        session = isqs.connect(server.address).create(BASIN, name='Zoë "}{\\')
        session.execute('// "\x07\u2028 %s {}\ntap := 1')
        # Protobuf has its own complaint about text that is not UTF-8.
        garbled = fetch(
            f"{server.url}/isqs.v1.Simulator/GetSession", {"Content-Type": "application/proto"}, b"\n\x01\xff"
        )
        assert garbled[0] == 400
    records = [json.loads(line.encode()) for line in server.log().split("\n")[:-1]]
    assert any(record.get("session") == session.id and "Zoë" in record["message"] for record in records)
    for start in ("gRPC: ", "protobuf: ", "Listening on ", "sessions are kept in "):
        assert any(record["message"].startswith(start) for record in records), start
    assert {record["level"] for record in records} <= {"debug", "info", "warn", "error"}
    logged = datetime.strptime(records[0]["time"], "%Y-%m-%dT%H:%M:%S.%f%z")
    assert abs((datetime.now(timezone.utc) - logged).total_seconds()) < 3600


def test_a_server_that_cannot_start_says_why_in_json_too(tmp_path: Path) -> None:
    status, said = run(
        "serve", "--port", "0", "--db", "no/such.db", "--log-level", "off", folder=tmp_path, ISQS_LOG_FORMAT="json"
    )
    assert status == 2 and "no/such.db" in json.loads(said)["message"]
