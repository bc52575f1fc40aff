"""Calls and streams of the server, with its errors."""

from __future__ import annotations

import queue
import threading
import time
import weakref
from collections.abc import Iterator
from typing import Any, Generic, TypeVar

import grpc
from google.protobuf.message import Message

from isqs import v1
from isqs._credentials import Credentials

Reply = TypeVar("Reply", bound=Message)

_CODES = {code.value[0]: code.name for code in grpc.StatusCode}
_LOOPBACK = ("127.", "localhost:", "[::1]:")
# A second try of one of these would do it twice.
_UNREPEATABLE = ("CreateSession", "ForkSession", "Rewind", "CreateSnapshot", "Tokens/CreateJoinToken")
_SHORTEST_PAUSE = 0.01
_LONGEST_PAUSE = 0.5
# A try that lasted so long had reached the server, so its failure is a new outage.
_CONNECTED_FOR = 1.0


class Error(Exception):
    """What every call raises when it fails.

    `reason` is one of the protocol's stable names, such as `OUT_OF_RANGE`, or empty if the server did not answer.
    `code` is the name of the canonical gRPC status.
    """

    def __init__(self, message: str, reason: str = "", code: str = "UNKNOWN") -> None:
        super().__init__(message)
        self.reason = reason
        self.code = code

    @classmethod
    def of(cls, error: v1.Error) -> Error:
        return cls(error.message, error.reason, _CODES.get(error.code, "UNKNOWN"))


def _is_repeatable(method: str, request: Message) -> bool:
    if isinstance(request, v1.ActRequest):
        return bool(request.request_id) or request.WhichOneof("action") in ("sensory", "cognitive")
    if isinstance(request, v1.AdvanceRequest):
        return bool(request.request_id) or request.HasField("time")
    return method not in _UNREPEATABLE


def _never_connected(error: Error) -> bool:
    return not error.reason and "failed to connect" in str(error)


class Outage:
    """Paces the tries of one call while its server is away."""

    def __init__(self, patience: float, stop: threading.Event | None = None) -> None:
        self._patience = patience
        self._stop = stop
        self._tried = time.monotonic()
        self._began: float | None = None

    def wait_out(self, error: Error) -> bool:
        """Call it after a try has failed. It pauses, and says whether to try again."""
        if error.code != "UNAVAILABLE" or error.reason not in ("", "SHUTTING_DOWN"):
            return False
        now = time.monotonic()
        if self._began is None or (now - self._tried > _CONNECTED_FOR and not _never_connected(error)):
            self._began = now
        if now - self._began >= self._patience:
            return False
        pause = min(max((now - self._began) / 4, _SHORTEST_PAUSE), _LONGEST_PAUSE)
        stopped = (self._stop or threading.Event()).wait(pause)
        self._tried = time.monotonic()
        return not stopped


class Connection:
    def __init__(self, address: str, credentials: Credentials) -> None:
        self.address = address
        self.credentials = credentials
        options = [
            # The full frame of a large plant is over the default of 4 MB.
            ("grpc.max_receive_message_length", -1),
            ("grpc.initial_reconnect_backoff_ms", 100),
            ("grpc.max_reconnect_backoff_ms", 500),
            # A proxy from the environment would look for a local server on its own machine.
            ("grpc.enable_http_proxy", int(not address.startswith(_LOOPBACK))),
        ]
        if credentials.tls:
            self._channel = grpc.secure_channel(address, grpc.ssl_channel_credentials(credentials.roots), options)
        else:
            self._channel = grpc.insecure_channel(address, options)
        self._methods: dict[str, Any] = {}
        self.closed = False
        self.patience = 15.0
        self._reached = False

    def close(self) -> None:
        self.closed = True
        self._channel.close()

    def outage(self, stop: threading.Event | None = None) -> Outage:
        """A server that has never answered is not waited for, since its address is likelier to be wrong."""
        return Outage(self.patience if self._reached else 0, stop)

    def call(self, method: str, request: Message, reply: type[Reply], timeout: float | None = None) -> Reply:
        """It tries again while the server is away, unless that could do something twice.

        `method` is one of `Simulator`, or such as `Tokens/GetAccess`.
        """
        outage, start = self.outage(), time.monotonic()
        while True:
            try:
                left = None if timeout is None else timeout - (time.monotonic() - start)
                answer = self.call_once(method, request, reply, left)
            except Error as error:
                untaken = error.reason == "SHUTTING_DOWN" or _never_connected(error)
                if not ((untaken or _is_repeatable(method, request)) and outage.wait_out(error)):
                    raise
            else:
                self._reached = True
                return answer

    def call_once(self, method: str, request: Message, reply: type[Reply], timeout: float | None = None) -> Reply:
        channel = self._open_channel()
        if method not in self._methods:
            self._methods[method] = channel.unary_unary(f"/isqs.v1.{'' if '/' in method else 'Simulator/'}{method}")
        headers = self.credentials.headers(getattr(request, "session_id", ""))
        try:
            return reply.FromString(
                self._methods[method](request.SerializeToString(), timeout=timeout, metadata=headers)
            )
        except grpc.RpcError as failure:
            raise self.error(failure) from None

    def listen(self, method: str, request: Message, reply: type[Reply]) -> Stream[Reply]:
        headers = self.credentials.headers(getattr(request, "session_id", ""))
        call = self._open_channel().unary_stream(f"/isqs.v1.{method}")(request.SerializeToString(), metadata=headers)
        return Stream(self, call, reply, queue.SimpleQueue())

    def converse(self, method: str, reply: type[Reply], session_id: str = "") -> Stream[Reply]:
        outbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        headers = self.credentials.headers(session_id)
        call = self._open_channel().stream_stream(f"/isqs.v1.{method}")(iter(outbox.get, None), metadata=headers)
        return Stream(self, call, reply, outbox)

    def error(self, failure: Any) -> Error:
        reason = dict(failure.trailing_metadata() or ()).get("isqs-reason", "")
        message, code = failure.details(), failure.code().name
        # gRPC itself refuses a message that is far too large.
        if reason or code == "RESOURCE_EXHAUSTED":
            return Error(message, reason or "LIMIT_EXCEEDED", code)
        # So a proxy ends a call whose server has died.
        if message.startswith("Stream removed") or "RST_STREAM" in message:
            code = "UNAVAILABLE"
        if message.startswith("failed to connect") and "refused" not in message:
            message += (
                ". It must have TLS, and a certificate for that name from an authority that this client trusts"
                if self.credentials.tls
                else ". If it has TLS, this client needs it too"
            )
        return Error(f"no answer from the server at {self.address}: {message}", "", code)

    def _open_channel(self) -> Any:
        if self.closed:
            raise Error(f"the client of {self.address} has been closed", code="CANCELLED")
        return self._channel


class Stream(Generic[Reply]):
    """A call that stays open until this is closed or dropped."""

    def __init__(
        self, connection: Connection, call: Any, reply: type[Reply], outbox: queue.SimpleQueue[bytes | None]
    ) -> None:
        self._connection = connection
        self._call = call
        self._reply = reply
        self._outbox = outbox
        # gRPC cancels a call that is dropped, but its thread would wait on the outbox for ever.
        weakref.finalize(self, outbox.put, None)

    def __iter__(self) -> Iterator[Reply]:
        while (reply := self.read()) is not None:
            yield reply

    def read(self) -> Reply | None:
        """None once the server has ended the call with no error."""
        try:
            return self._reply.FromString(next(self._call))
        except StopIteration:
            return None
        except grpc.RpcError as failure:
            raise self._connection.error(failure) from None

    def exchange(self, request: Message) -> Reply:
        sent = request.SerializeToString()
        try:
            self._outbox.put(sent)
            reply = self.read()
        except BaseException:
            # After Ctrl-C the late reply would pass for that of the next request.
            self.close()
            raise
        if reply is None:
            raise Error("the stream has been closed", code="CANCELLED")
        return reply

    def finish(self) -> None:
        """Says that there are no more requests, and waits until the server has done with the call."""
        self._outbox.put(None)
        try:
            for _ in self._call:
                pass
        except grpc.RpcError:
            # The call has ended, which is all that was wanted.
            pass

    def close(self) -> None:
        """Any thread may call it."""
        self._call.cancel()
        self._outbox.put(None)
