"""What a server refuses to take on, and that it takes it on again once there is room."""

import socket
import time
from collections.abc import Iterator
from pathlib import Path

import grpc
import pytest
from google.protobuf.duration_pb2 import Duration
from guarded import TOKEN, Guarded, WebSocket, bearer, refusal, run
from models import BASIN
from servers import PATIENCE, eventually

import isqs
from isqs import v1

PAST = "LIMIT_EXCEEDED"
FINE = "not refused"


@pytest.fixture(scope="module")
def small(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Guarded]:
    limits = (
        "message-size=20kB participants=3 watchers=2 conditions=2 questions=1 question-time=1min question-memory=1GB"
    )
    with Guarded(tmp_path_factory.mktemp("small"), *(f"--max-{limit}" for limit in limits.split())) as server:
        yield server


def test_a_message_has_a_size_on_every_road(small: Guarded) -> None:
    plant = small.owner.create(BASIN)
    fits, large = ("tap := 1" + " " * size for size in (19_000, 21_000))
    assert refusal(lambda: plant.execute(fits)) == FINE
    with pytest.raises(isqs.Error, match="20000 bytes.*--max-message-size") as caught:
        plant.execute(large)
    assert (caught.value.code, caught.value.reason) == ("RESOURCE_EXHAUSTED", PAST)
    assert refusal(lambda: plant.execute(" " * 70_000_000)) == PAST
    assert refusal(lambda: isqs.Worlds(BASIN, moves=[large], server=small.owner)) == PAST

    assert small.post("Simulator/Act", TOKEN, {"sessionId": plant.id, "statements": fits}).status == 200
    for body in [b" " * 21_000, b" " * 5_000_000, iter([b" " * 15_000] * 2)]:
        response = small.http("POST /isqs.v1.Simulator/Act", TOKEN, body=body)
        assert (response.status, response.reason) == (413, PAST)
    assert small.http("POST /isqs.v1.Simulator/Act", body=b" " * 5_000_000).status == 401
    assert small.http("GET /", headers={"Filler": "x" * 40_000}).status == 431

    page = WebSocket(small, bearer(TOKEN))
    page.exchange({"open": {"sessionId": plant.id}})
    assert "acted" in page.exchange({"act": {"statements": fits}})
    assert page.exchange({"act": {"statements": large}})["error"]["reason"] == PAST
    assert page.receive() is None


def test_participants_and_watchers_are_counted_for_each_session(small: Guarded) -> None:
    plant = small.owner.create(BASIN)
    second = small.owner.join(plant.id)
    page = WebSocket(small, bearer(TOKEN))
    page.exchange({"open": {"sessionId": plant.id}})
    assert refusal(lambda: small.owner.join(plant.id)) == PAST
    assert WebSocket(small, bearer(TOKEN)).exchange({"open": {"sessionId": plant.id}})["error"]["reason"] == PAST
    second.leave()
    assert refusal(lambda: small.owner.join(plant.id)) == FINE

    assert "error" in page.exchange({"watch": {"frameRate": 0}})
    watches = [plant.watch(), plant.watch()]
    assert refusal(plant.watch) == PAST
    assert page.exchange({"watch": {}})["error"]["reason"] == PAST
    assert refusal(small.owner.create(BASIN).watch) == FINE
    watches.pop().close()
    eventually(lambda: "watching" in page.exchange({"watch": {}}))
    assert "watching" in page.exchange({"watch": {"conditions": [{"expression": "lid"}] * 2}})
    assert page.exchange({"watch": {"conditions": [{"expression": "lid"}] * 3}})["error"]["reason"] == PAST
    assert refusal(plant.watch) == PAST

    many = v1.WatchRequest(session_id=small.owner.create(BASIN).id, conditions=[v1.Condition(expression="lid")] * 3)
    assert refusal(small.owner.connection.listen("Simulator/Watch", many, v1.Frame).read) == PAST


def test_questions_are_limited_in_time_memory_and_number(small: Guarded) -> None:
    plant = small.owner.create(BASIN)
    assert refusal(lambda: plant.ask(v1.CognitiveAction(question="state", time_limit=Duration(seconds=60)))) == FINE
    assert refusal(lambda: plant.ask(v1.CognitiveAction(question="state", time_limit=Duration(seconds=61)))) == PAST
    assert refusal(lambda: plant.ask(v1.CognitiveAction(question="state", memory_limit=2 * 10**9))) == PAST

    endless = {"act": {"cognitive": {"question": "what if { tap := 1 } for 1e9 s"}}}
    pages = [WebSocket(small, bearer(TOKEN)) for _ in range(2)]
    for page in pages:
        page.exchange({"open": {"sessionId": plant.id}})
    for page in pages:
        page.send(endless)
    eventually(lambda: refusal(lambda: plant.ask("state")) == PAST)
    small.owner.end(plant.id)
    assert sorted(page.receive()["error"]["reason"] for page in pages) == [PAST, "SESSION_ENDED"]


def test_a_question_with_no_time_limit_gets_the_servers(tmp_path: Path) -> None:
    with Guarded(tmp_path, "--max-question-time", "0.2") as server:
        plant = server.owner.create(BASIN)
        question = v1.ActRequest(session_id=plant.id, cognitive=v1.CognitiveAction(question="what if {} for 1e9 s"))
        # A question's usual limit is later than this call's deadline.
        assert "cut short" in server.owner.connection.call("Act", question, v1.ActResponse, timeout=25).answer.text


def test_sessions_forks_and_worlds_share_one_limit(tmp_path: Path) -> None:
    with Guarded(tmp_path, "--max-sessions", "4") as server:
        plant = server.owner.create(BASIN)
        assert refusal(lambda: isqs.Worlds(BASIN, 4, server=server.owner)) == PAST
        with isqs.Worlds(BASIN, 2, server=server.owner):
            copy = plant.fork()
            assert refusal(lambda: server.owner.create(BASIN)) == refusal(plant.fork) == PAST
            response = server.post("Simulator/CreateSession", TOKEN, {"scenario": "tank"})
            assert (response.status, response.reason, response.headers["Retry-After"]) == (429, PAST, "1")
            server.owner.end(copy.id)
            assert refusal(lambda: server.owner.create("nonesuch")) == "UNKNOWN_NAME"
            server.owner.create(BASIN)
        with grpc.insecure_channel(server.address, [("grpc.enable_http_proxy", 0)]) as channel:
            create = channel.unary_unary("/isqs.v1.Simulator/CreateSession")
            request = v1.CreateSessionRequest(source=BASIN).SerializeToString()
            at_once = [
                create.future(request, metadata=server.owner.connection.credentials.headers("")) for _ in range(9)
            ]
            assert 1 <= sum(call.exception() is None for call in at_once) <= 2


def test_each_client_has_a_rate_and_a_number_of_open_calls(tmp_path: Path) -> None:
    with Guarded(tmp_path, "--max-join-request-rate", "5", "--max-open-calls", "3") as server:
        plant = server.owner.create(BASIN)
        hasty, calm = (server.guest(plant.id, "bather") for _ in range(2))
        began, admitted = time.monotonic(), 0
        while refusal(hasty.access) == FINE:
            admitted += 1
        assert 5 <= admitted <= 5 + 5 * (time.monotonic() - began)
        assert refusal(calm.access) == FINE
        eventually(lambda: refusal(hasty.access) == FINE)

        page = WebSocket(server, calm_token := bearer(calm.connection.credentials.token))
        page.exchange({"open": {}})
        reading = {"act": {"sensory": {"expressions": ["tap"]}}}
        eventually(lambda: page.exchange(reading).get("error", {}).get("reason") == PAST)
        eventually(lambda: server.post("Tokens/GetAccess", "", headers=calm_token).status == 429)
        eventually(lambda: "acted" in page.exchange(reading))

        watches = [plant.watch(), plant.watch()]
        assert refusal(plant.info) == PAST
        assert refusal(hasty.access) == FINE
        watches.pop().close()
        eventually(lambda: refusal(plant.info) == FINE)


def test_the_rate_holds_for_the_servers_token_and_for_environments(tmp_path: Path) -> None:
    with Guarded(tmp_path, "--max-request-rate", "5") as server, isqs.Worlds(BASIN, server=server.owner) as worlds:
        eventually(lambda: refusal(lambda: worlds.reset([0])) == PAST)
        eventually(lambda: refusal(lambda: worlds.reset([0])) == FINE)


def test_a_surplus_connection_is_told_so(tmp_path: Path) -> None:
    with Guarded(tmp_path, "--max-connections", "2", "--client-timeout", "10min") as server:
        idle = [socket.create_connection(("127.0.0.1", port), PATIENCE) for port in [server.port, server.http_port] * 2]
        assert refusal(server.owner.sessions) == PAST
        assert (response := server.http("GET /")).status == 429 and "--max-connections" in response.text
        for connection in idle:
            connection.close()
        eventually(lambda: refusal(server.owner.sessions) == FINE)
        eventually(lambda: server.http("GET /").status == 200)


def test_slow_and_idle_clients_are_dropped(tmp_path: Path) -> None:
    with Guarded(tmp_path, "--client-timeout", "0.3") as server:
        whole = b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n"
        no_body = b"POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n"
        beginnings = [(server.port, b""), *((server.http_port, sent) for sent in [b"", whole[:20], whole, no_body])]
        clients = [socket.create_connection(("127.0.0.1", port), 20) for port, _ in beginnings]
        for client, (_, sent) in zip(clients, beginnings):
            client.sendall(sent)
        for client in clients:
            with client:
                while client.recv(65536):
                    pass


@pytest.mark.parametrize(
    "flag, value", [("max-sessions", "0"), ("max-message-size", "12 parsecs"), ("client-timeout", "3 m")]
)
def test_a_senseless_limit_is_refused(tmp_path: Path, flag: str, value: str) -> None:
    status, said = run("serve", "--attached", "--port", "0", f"--{flag}", value, folder=tmp_path)
    assert status == 2 and f"--{flag} must be" in said
