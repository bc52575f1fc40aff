"""`isqs mcp` with the protocol's official client, and `isqs describe`."""

import json
import math
import subprocess
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import jsonschema  # type: ignore[import-untyped]
import pytest
from google.protobuf.json_format import ParseDict
from mcp import ClientSession, McpError, StdioServerParameters, types
from mcp.client.stdio import stdio_client
from models import BASIN, BINARY, VAULT

import isqs
from isqs import v1

pytestmark = pytest.mark.anyio


@pytest.fixture
def anyio_backend() -> str:
    return "asyncio"


class Host:
    def __init__(self, session: ClientSession, greeting: types.InitializeResult, heard: list[object]) -> None:
        self.session = session
        self.greeting = greeting
        self.heard = heard
        self.marks: dict[str, Any] = {}

    async def tools(self) -> dict[str, types.Tool]:
        return {tool.name: tool for tool in (await self.session.list_tools()).tools}

    async def use(self, tool: str, fails: bool = False, /, **arguments: object) -> str:
        result = await self.session.call_tool(tool, arguments)
        (content,) = result.content
        assert isinstance(content, types.TextContent) and result.isError == fails, content
        self.marks = result.meta or {}
        return content.text


@asynccontextmanager
async def host_of(*arguments: str) -> AsyncIterator[Host]:
    heard: list[object] = []

    async def hear(message: object) -> None:
        heard.append(getattr(message, "root", message))

    async with stdio_client(StdioServerParameters(command=BINARY, args=["mcp", *arguments])) as (reading, writing):
        async with ClientSession(reading, writing, message_handler=hear) as session:
            yield Host(session, await session.initialize(), heard)


def saved(model: v1.Source, folder: Path) -> str:
    (folder / "model.isq").write_bytes(model.main.content)
    return str(folder / "model.isq")


def isqs_output(*arguments: str, given: str = "") -> str:
    return subprocess.run([BINARY, *arguments], input=given, capture_output=True, text=True, check=True).stdout


async def test_a_trainee_does_the_pipeline_task() -> None:
    async with host_of("pipeline", "--as", "trainee") as host:
        assert "pipe_disconnected" in (host.greeting.instructions or "")
        assert (await host.tools())["close"].inputSchema["properties"]["valve"]["enum"] == ["inlet", "outlet"]
        assert "Leak" in await host.use("what_if", statements="disconnect pipe", seconds=5)
        await host.use("close", valve="inlet")
        await host.use("set", input="outlet.opening", value="0", over=3)
        await host.use("wait", seconds=10, until="pressure < 1.1 atm")
        assert "inlet.opening = 0\n" in await host.use("look")
        assert "inlet" in await host.use("why", subject="pipe.p")
        told = await host.use("disconnect", target="pipe")
        assert "goal pipe_disconnected met" in told and "hazard" not in told
        assert host.marks["isqs/goals"] == {"pipe_disconnected": True} and host.marks["isqs/score"] == 100
        assert "pipe.a is loose" in await host.use("look", part="pipe")


async def test_numbers_are_in_the_units_that_the_schema_names(tmp_path: Path) -> None:
    async with host_of(saved(BASIN, tmp_path), "--as", "bather") as host:
        span = (await host.tools())["pour"].inputSchema["properties"]["span"]
        assert (span["minimum"], span["maximum"]) == (0, 2) and "In min" in span["description"]
        await host.use("pour", span=0.25)
        assert host.marks["isqs/time"] == 15
        for told in (await host.use("dip"), await host.use("read", expression="depth")):
            assert float(told.split(" cm")[0]) == pytest.approx(100 * (1 - math.exp(-1.5)), rel=1e-4)
        assert "OUT_OF_RANGE" in await host.use("pour", True, span=3)
        assert "must fit" in await host.use("pour", True, span="long")
        assert "no argument `spam`" in await host.use("pour", True, spam=1)
        assert "needs the argument `seconds`" in await host.use("wait", True)
        assert "failed: it ran over" in await host.use("execute", statements="tap := 2; wait 1 min")
        assert host.marks["isqs/passed"] is False


async def test_any_action_becomes_a_tool(tmp_path: Path) -> None:
    model = isqs.source(
        """
        enum Hand { left, right }
        scenario S {
          action look(rate: 1/s, way: m[2], hand: Hand, twice: Bool, count: Int, word: Text): m {
            requires hand is right and twice and word == "a\\"b"
            return count * norm(way) * rate * 1 s
          }
          action öffne(): Int { return 7 }
        }"""
    )
    async with host_of(saved(model, tmp_path)) as host:
        arguments = {"rate": 0.5, "way": [3, 4], "hand": "right", "twice": True, "count": 4, "word": 'a"b'}
        jsonschema.validate(arguments, (await host.tools())["do_look"].inputSchema)
        assert (await host.use("do_look", **arguments)).startswith("10 m\n")
        assert (await host.use("__ffne")).startswith("7\n")


async def test_no_tool_goes_beyond_the_role(tmp_path: Path) -> None:
    async with host_of(saved(VAULT, tmp_path), "--as", "player", "--seed", "0") as host:
        assert set(await host.tools()) == {"describe", "look", "read", "wait", "execute", "instruct", "set", "pull"}
        with pytest.raises(McpError, match="no tool"):
            await host.use("sabotage")
        assert "NOT_ALLOWED" in await host.use("read", True, expression="jammed")
        assert "NOT_ALLOWED" in await host.use("set", True, input="powered", value="true; sabotage()")
        for tool, fails in (("describe", False), ("look", False), ("pull", True)):
            assert "jammed" not in await host.use(tool, fails)
    async with host_of("pipeline", "--as", "observer") as host:
        assert all(tool.annotations and tool.annotations.readOnlyHint for tool in (await host.tools()).values())


async def test_the_host_is_told_when_tools_change() -> None:
    async with host_of("pipeline") as host:
        await host.use("close", valve="inlet")
        assert host.heard == []
        await host.use("add", name="spare", type="Valve", arguments="opening = 0")
        assert "spare" in (await host.tools())["open"].inputSchema["properties"]["valve"]["enum"]
        assert [type(message) for message in host.heard] == [types.ToolListChangedNotification]
        await host.use("connect", port="spare.a", to="inlet.a")
        assert (await host.use("read", expression="connected(spare.a, source.a)")).startswith("true")


async def test_a_model_speaks_english_teaches_and_gives_orders(tmp_path: Path) -> None:
    async with host_of("pipeline") as host:
        assert "UNCLEAR" in await host.use("instruct", True, instruction="close the valve")
        assert "Taken as: close(inlet)" in await host.use("instruct", instruction="the inlet valve")
        await host.use("execute", statements="action isolate() { close(inlet); close(outlet) }")
        await host.use("isolate")
        assert "outlet.opening = 0\n" in await host.use("look")
    model = isqs.source("part Fitter { resource hands }\nscenario S { ann: Fitter\n input lamp = false }")
    async with host_of(saved(model, tmp_path)) as host:
        await host.use("order", agent="ann", statements="lamp := true", when="time >= 5 s", priority=1)
        await host.use("wait", seconds=60, until="lamp")
        assert host.marks["isqs/time"] == pytest.approx(5)


async def test_a_model_shares_a_session_with_others(server: isqs.Server) -> None:
    plant = server.create("pipeline")
    async with host_of("--server", server.address, "--session", plant.id, "--as", "trainee") as host:
        plant.do("close(inlet)")
        assert "inlet.opening = 0\n" in await host.use("look")
        await host.use("close", valve="outlet")
    assert plant["outlet.opening"] == 0
    assert ("done", "trainee") in [(event.kind, event.subject) for event in plant.events()]


@pytest.mark.parametrize("role", ["instructor", "trainee"])
async def test_describe_gives_the_same_vocabulary(server: isqs.Server, role: str) -> None:
    described = json.loads(isqs_output("describe", "pipeline", "--as", role, "--json"))
    async with host_of("pipeline", "--as", role) as host:
        tools = (await host.tools()).values()
        assert [tool.model_dump(exclude_none=True) for tool in tools] == described.pop("tools")
        assert (await host.use("describe")).startswith(isqs_output("describe", "pipeline", "--as", role))
    for tool in tools:
        jsonschema.Draft202012Validator.check_schema(tool.inputSchema)
    assert ParseDict(described, v1.Description()) == server.create("pipeline", role=role).describe()


def test_bad_messages_are_answered_and_a_call_can_be_cancelled(tmp_path: Path) -> None:
    def request(number: int, method: str, **parameters: object) -> str:
        return json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": parameters})

    lines = [
        request(1, "initialize", protocolVersion="2024-11-05"),
        request(2, "initialize", protocolVersion="1999-01-01"),
        request(3, "server/discover"),
        request(4, "tools/call", name="read", arguments=[1]),
        json.dumps({"id": 5}),
        "{ no JSON",
        request(6, "tools/call", name="wait", arguments={"seconds": 1e15}),
        json.dumps({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 6}}),
        request(7, "tools/call", name="read", arguments={"expression": "tau"}),
    ]
    output = isqs_output("mcp", saved(BASIN, tmp_path), given="\r\n".join(lines))
    replies = {reply["id"]: reply for reply in map(json.loads, output.splitlines())}
    assert [replies[number]["result"]["protocolVersion"] for number in (1, 2)] == ["2024-11-05", "2025-11-25"]
    assert [replies[number]["error"]["code"] for number in (3, 4, 5, None)] == [-32601, -32602, -32600, -32700]
    assert 6 not in replies and replies[7]["result"]["content"][0]["text"].startswith("10 s")
