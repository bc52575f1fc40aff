"""The server's token, and all that a join token opens or keeps shut."""

import hashlib
import json
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import grpc
import pytest
from google.protobuf import descriptor_pool
from guarded import TOKEN, Guarded, WebSocket, bearer, refusal, run
from models import ROOT
from servers import PATIENCE, eventually

import isqs
from isqs import v1

SAFE = isqs.source(
    """
part Hand { discrete busy = false }
scenario Safe {
  ann: Hand
  bob: Hand
  fault secret_jam = false
  discrete secret_code = 4711
  input lamp = false
  var angle = 0
  sensor dial = angle
  der(angle) = 1 / 1 s
  action secret_sabotage() { secret_jam := true }

  role pupil {
    does set
    sees sensors, inputs
    asks state
  }
  role pair {
    plays ann, bob
    does set
    sees inputs
  }
}
"""
)

#: Every other method, of any service, must be closed to a join token.
FOR_ANY_GUEST = set(
    "GetSession JoinSession LeaveSession Act GetAction WaitAction CancelAction Watch Interact Advance Describe "
    "GetSchematic ListEvents ListSamples ListJournal Review GetDebrief GetAccess".split()
)
FOR_INSTRUCTORS = set("SetClock EndSession CreateSnapshot DeleteSnapshot ListSnapshots Rewind".split())


@pytest.fixture(scope="module")
def guarded(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Guarded]:
    with Guarded(tmp_path_factory.mktemp("guarded")) as server:
        yield server


def every_method() -> list[Any]:
    pool = descriptor_pool.Default()
    files = [pool.FindFileByName(f"isqs/v1/{file.name}") for file in (ROOT / "proto/isqs/v1").glob("*.proto")]
    return [method for file in files for service in file.services_by_name.values() for method in service.methods]


def exchange(server: Guarded, path: str, token: str, request: bytes = b"") -> tuple[str, str]:
    """The code and the message with which a call of any kind first answers."""
    with grpc.insecure_channel(server.address, [("grpc.enable_http_proxy", 0)]) as channel:
        headers = [("authorization", f"Bearer {token}")] if token else []
        try:
            next(channel.stream_stream(path)(iter([request]), metadata=headers, timeout=PATIENCE))
        except grpc.RpcError as failure:
            return failure.code().name, failure.details()
    return "OK", ""


def path_of(method: Any) -> str:
    return f"/{method.containing_service.full_name}/{method.name}"


def test_beyond_loopback_a_token_is_made_at_first_start_and_kept(tmp_path: Path) -> None:
    made = []
    for _ in range(2):
        with Guarded(tmp_path, "--host", "0.0.0.0", "--log-level", "debug", token="") as server:
            made.append((tmp_path / "isqs.db.token").read_text().strip())
            assert refusal(server.owner.sessions) == "UNAUTHENTICATED"
            assert isqs.connect(server.address, token_file=tmp_path / "isqs.db.token").sessions() == []
        assert "isqs.db.token" in server.log() and made[-1] not in server.log()
    assert made[0] == made[1] and len(made[0]) >= 64
    assert stat.S_IMODE((tmp_path / "isqs.db.token").stat().st_mode) == 0o600


def test_loopback_is_open_unless_told_otherwise(tmp_path: Path) -> None:
    with Guarded(tmp_path, token="") as server:
        assert not server.owner.access().token_required
        plant = server.client("one-for-some-other-server").create(SAFE)
        assert refusal(server.guest(plant.id, "pupil").sessions) == "NOT_ALLOWED"
    assert not list(tmp_path.glob("*.token"))
    with Guarded(tmp_path, "--require-token", token="") as server:
        assert refusal(server.owner.sessions) == "UNAUTHENTICATED"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_token_file_is_read_as_people_save_it(tmp_path: Path, encoding: str) -> None:
    (tmp_path / "token").write_bytes(f"{TOKEN}\r\n".encode(encoding))
    with Guarded(tmp_path, "--token-file", "token", token="") as server:
        assert server.client(TOKEN).access().token_required


@pytest.mark.parametrize(
    "flags, message",
    [
        (["--token", "hunter2"], "must be 16 to 1024 ASCII characters"),
        (["--token", "hunter2 hunter2 hunter2"], "no spaces"),
        (["--token-file", "empty"], "empty: the server's token must be"),
        (["--token-file", "absent/token"], "cannot make the token file"),
        (["--token", "hunter2" * 3, "--token-file", "empty"], "keep one"),
    ],
)
def test_a_bad_token_keeps_the_server_from_starting(tmp_path: Path, flags: list[str], message: str) -> None:
    (tmp_path / "empty").touch()
    status, said = run("serve", "--attached", "--port", "0", *flags, folder=tmp_path)
    assert status == 2 and message in said and "hunter2" not in said


def test_every_call_needs_a_token_but_health(guarded: Guarded) -> None:
    reflection = "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo"
    list_services = b"\x3a\x00"
    for token in ["", TOKEN[:-1], TOKEN + "x", "abc.join_0123"]:
        for method in every_method():
            assert exchange(guarded, path_of(method), token)[0] == "UNAUTHENTICATED", method.name
            assert guarded.http(f"POST {path_of(method)}", token).status == 401, method.name
        for page in ["/sessions/x/debrief", "/sessions/x/schematic.svg", "/scenarios/tank/schematic.svg"]:
            assert guarded.http(f"GET {page}", token).headers["WWW-Authenticate"].startswith("Bearer")
        assert WebSocket(guarded, bearer(token)).status == 401
        assert exchange(guarded, reflection, token, list_services)[0] == "UNAUTHENTICATED"
        assert exchange(guarded, "/grpc.health.v1.Health/Check", token)[0] == "OK"
        assert guarded.http("GET /", token).status == 200
    assert exchange(guarded, reflection, TOKEN, list_services)[0] == "OK"
    assert guarded.post("Tokens/GetAccess", "", headers={"authorization": f"bearer {TOKEN}"}).status == 200


@pytest.mark.parametrize("role, allowed", [("pupil", FOR_ANY_GUEST), ("instructor", FOR_ANY_GUEST | FOR_INSTRUCTORS)])
def test_a_join_token_opens_only_what_is_listed(guarded: Guarded, role: str, allowed: set[str]) -> None:
    token = guarded.owner.create_join_token(guarded.owner.create(SAFE).id, role).token
    opened = set()
    for method in every_method():
        code, message = exchange(guarded, path_of(method), token)
        if code != "PERMISSION_DENIED" or "token" not in message:
            opened.add(method.name)
        if method.name not in allowed and not (method.client_streaming or method.server_streaming):
            assert guarded.http(f"POST {path_of(method)}", token).status == 403, method.name
    assert opened == allowed
    assert guarded.http("GET /scenarios/tank/schematic.svg", token).status == 403


def test_no_field_takes_a_holder_beyond_its_session_role_or_participants(guarded: Guarded) -> None:
    ours, theirs = guarded.owner.create(SAFE), guarded.owner.create(SAFE)
    token = guarded.owner.create_join_token(ours.id, "pupil").token
    classmate = guarded.guest(ours.id, "pupil").join()
    wrongs = [
        *({"session_id": other} for other in (theirs.id, "nosuchsession")),
        *({"role": other} for other in ("instructor", "observer")),
        *({"participant_id": other} for other in (ours.participant.id, classmate.participant.id)),
        {"participant_id": classmate.participant.id.partition(".")[0]},
    ]
    tried = 0
    for wrong in wrongs:
        for method in every_method():
            if method.name in FOR_ANY_GUEST and wrong.keys() <= set(method.input_type.fields_by_name):
                request = getattr(v1, method.input_type.name)(**wrong).SerializeToString()
                code, message = exchange(guarded, path_of(method), token, request)
                assert (code, message[:15]) == ("PERMISSION_DENIED", "this join token"), (method.name, wrong)
                tried += 1
        assert WebSocket(guarded, bearer(token)).exchange({"open": wrong})["error"]["reason"] == "NOT_ALLOWED"
    assert tried > 60
    for page in ["debrief", "schematic.svg"]:
        assert guarded.http(f"GET /sessions/{theirs.id}/{page}", token).status == 403
        assert guarded.http(f"GET /sessions/{ours.id}/{page}?role=instructor", token).status == 403


def test_a_holder_that_names_no_role_and_does_not_join_has_the_tokens_role(guarded: Guarded) -> None:
    original = guarded.owner.create(SAFE)
    plant = original.fork()
    plant.do("secret_sabotage(); wait 2 s")
    token = guarded.owner.create_join_token(plant.id, "pupil").token

    def told(token: str) -> list[str]:
        methods = ["Describe", "GetSchematic", "ListEvents", "ListSamples", "GetDebrief", "GetSession"]
        calls: dict[str, Any] = {name: {} for name in methods}
        calls |= {"Review": {"time": 2, "inFull": True}, "Advance": {"duration": 0}}
        calls |= {"Act": {"cognitive": {"question": "state"}}}
        responses = [guarded.post(f"Simulator/{name}", token, {"sessionId": plant.id, **calls[name]}) for name in calls]
        responses += [guarded.http(f"GET /sessions/{plant.id}/{page}", token) for page in ["debrief", "schematic.svg"]]
        assert [response.status for response in responses] == [200] * len(responses)
        return [response.text for response in responses]

    assert sum("secret_" in text for text in told(TOKEN)) >= 7
    assert [text for text in told(token) if "secret_" in text or original.id in text] == []
    watch = guarded.client(token).connection.listen("Simulator/Watch", v1.WatchRequest(), v1.Frame)
    assert "dial" in (frame := str(watch.read())) and "secret_" not in frame
    assert guarded.post("Simulator/ListJournal", token).status == 403
    assert guarded.post("Simulator/Act", token, {"statements": "secret_jam := false"}).status != 200
    assert guarded.post("Simulator/Act", token, {"statements": "lamp := true"}).status == 200
    assert plant.holds("lamp and secret_jam")


def test_a_token_can_be_for_one_body(guarded: Guarded) -> None:
    plant = guarded.owner.create(SAFE)
    bob = guarded.guest(plant.id, "pair", body="bob")
    assert refusal(lambda: bob.join(body="ann")) == "NOT_ALLOWED"
    assert bob.join().participant.body == "bob"
    assert guarded.guest(plant.id, "pair").join(body="ann").participant.body == "ann"


def test_a_holder_cannot_take_over_actions_by_taking_a_name(guarded: Guarded) -> None:
    plant = guarded.owner.create(SAFE)
    with guarded.guest(plant.id, "pupil").join(name="eva") as eva:
        held = eva.act(v1.ActRequest(statements="hold lamp = true until false", detached=True)).action
    other = guarded.guest(plant.id, "pupil").join(name="eva")
    assert refusal(lambda: other.cancel(held)) == "NOT_ALLOWED"


def test_only_a_token_that_keeps_time_moves_the_clock(guarded: Guarded) -> None:
    plant = guarded.owner.create(SAFE)
    client = guarded.guest(plant.id, "pupil")
    pupil = client.join()
    assert refusal(pupil.run_in_real_time) == "NOT_ALLOWED"
    assert refusal(lambda: client.join(stepper=True)) == "NOT_ALLOWED"
    for set_clock in [plant.pause, plant.run_in_lockstep]:
        set_clock()
        waiting = v1.AdvanceRequest(duration=1).SerializeToString()
        with grpc.insecure_channel(guarded.address, [("grpc.enable_http_proxy", 0)]) as channel:
            call = channel.unary_unary("/isqs.v1.Simulator/Advance")
            with pytest.raises(grpc.RpcError, match="DEADLINE_EXCEEDED"):
                call(waiting, timeout=0.3, metadata=client.connection.credentials.headers(""))
        assert plant.time == 0
    plant.run_in_real_time(100)
    assert pupil.advance(1).time >= 1

    agent = guarded.guest(plant.id, "pupil", keeps_time=True).join()
    agent.pause()
    before = agent.time
    assert agent.advance(5).time == pytest.approx(before + 5)


def test_revoking_ends_streams_and_actions_and_spares_the_others(guarded: Guarded) -> None:
    plant = guarded.owner.create(SAFE)
    doomed = guarded.owner.create_join_token(plant.id, "pupil", label="Eva")
    spared = guarded.guest(plant.id, "pupil").join(name="spared")
    eva = guarded.client(doomed.token).join(name="eva")
    eva.hold("lamp", True)
    watch = eva.watch()
    unjoined = eva.client.connection.listen("Simulator/Watch", v1.WatchRequest(), v1.Frame)
    unjoined.read()
    offer = {"Sec-WebSocket-Protocol": f"isqs.v1, bearer.{doomed.token.encode().hex()}"}
    page, silent = WebSocket(guarded, offer), WebSocket(guarded, offer)
    assert page.headers["Sec-WebSocket-Protocol"] == "isqs.v1"
    assert page.exchange({"open": {}})["opened"]["role"] == "pupil"
    listed = guarded.owner.join_tokens(plant.id)
    assert sorted((one.label, one.token) for one in listed) == [("", ""), ("Eva", "")]

    guarded.owner.revoke_join_token(plant.id, doomed.id)
    assert refusal(lambda: list(watch)) == refusal(lambda: list(unjoined)) == refusal(eva.info) == "UNAUTHENTICATED"
    for stream in [page, silent, WebSocket(guarded, offer)]:
        assert stream.receive()["error"]["reason"] == "UNAUTHENTICATED"
        assert stream.receive() is None
    assert not spared.holds("lamp")
    assert list(plant.info().participants) == ["client", "spared"]
    assert len(guarded.owner.join_tokens(plant.id)) == 1
    assert refusal(lambda: guarded.owner.revoke_join_token(plant.id, doomed.id)) == "UNKNOWN_NAME"


def test_expiry_ends_streams_too(guarded: Guarded) -> None:
    plant = guarded.owner.create(SAFE)
    lasting = guarded.guest(plant.id, "pupil", lifetime=3600)
    # A slow machine may miss a short life altogether.
    for lifetime in [0.5, 5, 50]:
        brief = guarded.guest(plant.id, "pupil", lifetime=lifetime)
        watch = brief.connection.listen("Simulator/Watch", v1.WatchRequest(), v1.Frame)
        if refusal(watch.read) == "not refused":
            break
    assert refusal(lambda: list(watch)) == refusal(brief.access) == "UNAUTHENTICATED"
    assert [one.id for one in guarded.owner.join_tokens(plant.id)] == [lasting.access().join_token.id]


def test_a_request_for_a_token_is_checked(guarded: Guarded) -> None:
    plant = guarded.owner.create(SAFE)
    make = guarded.owner.create_join_token
    assert refusal(lambda: make("nosuchsession", "pupil")) == "SESSION_NOT_FOUND"
    assert refusal(lambda: make(plant.id, "king")) == "UNKNOWN_NAME"
    assert refusal(lambda: make(plant.id, "pair", body="cy")) == "UNKNOWN_NAME"
    assert refusal(lambda: make(plant.id, "")) == "INVALID_ARGUMENT"
    assert refusal(lambda: make(plant.id, "pupil", label="two\nlines")) == "INVALID_ARGUMENT"
    for lifetime in [0, -1, 1e10]:
        assert refusal(lambda: make(plant.id, "pupil", lifetime=lifetime)) == "INVALID_ARGUMENT"


def test_tokens_outlast_a_restart_and_are_written_nowhere(tmp_path: Path) -> None:
    with Guarded(tmp_path, "--log-level", "debug") as server:
        plant, erased = server.owner.create(SAFE), server.owner.create(SAFE)
        kept, revoked, orphan = (server.owner.create_join_token(one.id, "pupil") for one in (plant, plant, erased))
        server.client(kept.token).join(name="eva").set("lamp", True)
        said = [
            server.post("Simulator/GetSession", TOKEN, {"sessionId": kept.token}).text,
            server.post("Tokens/RevokeJoinToken", TOKEN, {"sessionId": plant.id, "id": kept.token}).text,
            server.post("Tokens/GetAccess", kept.token).text,
            server.post("Tokens/GetAccess", kept.token + "0").text,
            server.post("Simulator/GetDebrief", kept.token).text,
        ]
        server.owner.revoke_join_token(plant.id, revoked.id)
        server.owner.erase(erased.id)
        assert refusal(server.client(orphan.token).access) == "UNAUTHENTICATED"
        server.process.kill()
    said.append(server.log())
    stored = b"".join(file.read_bytes() for file in tmp_path.glob("isqs.db*"))
    assert hashlib.sha256(kept.token.encode()).hexdigest().encode() in stored

    with Guarded(tmp_path, "--log-level", "debug") as server:
        assert server.client(kept.token).join().holds("lamp")
        for gone in (revoked, orphan):
            assert refusal(server.client(gone.token).access) == "UNAUTHENTICATED"
    said += [server.log(), stored.decode("latin-1")]
    said += [run("export", plant.id, what, folder=tmp_path)[1] for what in ["events", "journal"]]
    for secret in [TOKEN, *(one.token[-32:] for one in (kept, revoked, orphan))]:
        assert [text[:200] for text in said if secret in text] == []


def test_the_command_line_makes_uses_and_revokes_a_token(guarded: Guarded, tmp_path: Path) -> None:
    plant = guarded.owner.create(SAFE)
    (tmp_path / "token").write_bytes(f"{TOKEN}\r\n".encode("utf-8-sig"))
    at = ["--server", guarded.address]
    owner = [*at, "--token-file", str(tmp_path / "token")]
    status, said = run("token", "list", plant.id, *at)
    assert status == 2 and "needs a token" in said and "ISQS_TOKEN" in said

    terms = ["--as", "pupil", "--label", "Eva", "--lifetime", "8h", "--link", "https://sim.example.org", "--json"]
    made = json.loads(run("token", "create", plant.id, *terms, *owner)[1])
    assert made["link"] == f"https://sim.example.org/#/s/{plant.id}?token={made['token']}"
    assert run("token", "list", plant.id, *owner) == (0, f"{made['id']}  pupil  until {made['expires']}  Eva\n")
    assert run("shell", *at, typed="lamp := true\n", ISQS_TOKEN=made["token"])[0] == 0
    assert plant.holds("lamp")
    assert run("shell", *at, "--token", made["token"], typed="secret_code\n")[0] == 1
    assert "is for the role `pupil`" in run("shell", *at, "--token", made["token"], "--as", "instructor")[1]
    listing = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/list"}) + "\n"
    assert "lamp" in (tools := run("mcp", *at, typed=listing, ISQS_TOKEN=made["token"])[1]) and "secret_" not in tools

    assert run("token", "revoke", plant.id, made["id"], *owner) == (0, "")
    assert "has been revoked" in run("shell", *at, "--token", made["token"])[1]
    eventually(lambda: len(plant.info().participants) == 1)


def test_the_environment_gives_a_token_to_clients_and_not_to_their_own_servers(
    guarded: Guarded, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setenv("ISQS_TOKEN", TOKEN)
    with isqs.Worlds(SAFE, role="pupil", server=guarded.address) as worlds:
        assert worlds.reset([0]).times[0] == 0
    monkeypatch.setenv("ISQS_TLS", "1")
    with isqs.serve() as own:
        assert not own.access().token_required
