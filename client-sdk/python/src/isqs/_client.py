"""A server's sessions."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TypeVar

from google.protobuf.empty_pb2 import Empty

from isqs import v1
from isqs._connection import Connection, Error
from isqs._models import Model, session_request
from isqs._session import Session
from isqs._trace import Trace, read_events, read_trace
from isqs._values import Argument, as_list, flattened

_Self = TypeVar("_Self", bound="Client")


class Client:
    """A server at `HOST:PORT`. `connection.call(method, request, Reply)` makes any call that has no method here."""

    def __init__(self, address: str) -> None:
        self.address = address
        self.connection = Connection(address)

    @property
    def patience(self) -> float:
        """The seconds that a call or a watch waits for a server that has gone away, as in a restart: 15 unless set."""
        return self.connection.patience

    @patience.setter
    def patience(self, seconds: float) -> None:
        self.connection.patience = seconds

    def close(self) -> None:
        self.connection.close()

    def __enter__(self: _Self) -> _Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def create(
        self,
        model: Model,
        *,
        role: str = "",
        body: str = "",
        name: str = "client",
        stepper: bool = False,
        settings: Mapping[str, Argument] | None = None,
        seed: int = 0,
        tolerance: float | None = None,
        record: Sequence[str] | v1.Recording = (),
    ) -> Session:
        """Makes a paused session, and joins it.

        `model` is a bundled scenario's name, the path of an `.isq` or `.inp` file, or what `source` gives. A setting is
        a value in SI, or text such as `"3 atm"`. `record` names variables to sample besides the usual ones.
        """
        request = session_request(model, role, settings, tolerance)
        request.seed = seed
        request.recording.CopyFrom(
            record if isinstance(record, v1.Recording) else v1.Recording(variables=as_list(record))
        )
        session_id = self.connection.call("CreateSession", request, v1.Session).id
        try:
            return self.join(session_id, body=body, name=name, stepper=stepper)
        except Error as error:
            # The caller would never learn the id of a session that it was refused a place in.
            if error.reason:
                self.erase(session_id)
            raise

    def join(
        self, session_id: str, *, role: str = "", body: str = "", name: str = "client", stepper: bool = False
    ) -> Session:
        """With no role, in the session's own. A lockstep clock waits for a `stepper`."""
        return Session(
            self, v1.JoinSessionRequest(session_id=session_id, role=role, body=body, name=name, stepper=stepper)
        )

    def scenarios(self) -> list[v1.Scenario]:
        return list(
            self.connection.call("ListScenarios", v1.ListScenariosRequest(), v1.ListScenariosResponse).scenarios
        )

    def sessions(self) -> list[v1.Session]:
        request = v1.ListSessionsRequest(page_size=1000)
        sessions: list[v1.Session] = []
        while True:
            page = self.connection.call("ListSessions", request, v1.ListSessionsResponse)
            sessions += page.sessions
            request.page_token = page.next_page_token
            if not request.page_token:
                return sessions

    def end(self, session_id: str) -> None:
        """Stops a session for good, and keeps its trace."""
        self.connection.call("EndSession", v1.EndSessionRequest(session_id=session_id), v1.Session)

    def erase(self, session_id: str) -> None:
        """Ends a session, and erases its trace."""
        self.connection.call("DeleteSession", v1.DeleteSessionRequest(session_id=session_id), Empty)

    def events(self, session_id: str, *, after_sequence: int = 0, role: str = "") -> list[v1.Event]:
        """Of a session that runs or has ended, as that role or else the session's own sees it."""
        return read_events(self.connection, session_id, after_sequence, role)

    def trace(self, session_id: str, *variables: str | Sequence[str], role: str = "") -> Trace:
        """Likewise."""
        return read_trace(self.connection, session_id, flattened(variables), role)


def connect(address: str = "127.0.0.1:50051") -> Client:
    """Reaches a server that is running. The connection is made at the first call."""
    return Client(address)
