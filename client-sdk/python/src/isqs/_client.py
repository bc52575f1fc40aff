"""A server's sessions."""

from __future__ import annotations

import warnings
from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import TypeVar

from google.protobuf.empty_pb2 import Empty

from isqs import v1
from isqs._connection import Connection, Error
from isqs._credentials import Credentials, FilePath
from isqs._models import Model, session_request
from isqs._session import Session
from isqs._trace import Trace, read_events, read_trace
from isqs._values import Argument, as_list, flattened

_Self = TypeVar("_Self", bound="Client")


class Client:
    """A server at `HOST:PORT`. `connection.call(method, request, Reply)` makes any call that has no method here.

    `token` is the server's or a join token. `tls` trusts the system's authorities, and `ca_file` those in a PEM file.
    What is not given comes from `ISQS_TOKEN`, `ISQS_TOKEN_FILE`, `ISQS_TLS` and `ISQS_TLS_CA`.
    """

    def __init__(
        self,
        address: str,
        *,
        token: str | None = None,
        token_file: FilePath | None = None,
        tls: bool | None = None,
        ca_file: FilePath | None = None,
    ) -> None:
        self.address = address
        self.connection = Connection(address, Credentials.of(token, token_file, tls, ca_file))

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
        self, session_id: str = "", *, role: str = "", body: str = "", name: str = "client", stepper: bool = False
    ) -> Session:
        """With no role, in the session's own. A join token supplies both. A lockstep clock waits for a `stepper`."""
        session_id = session_id or self.connection.credentials.session_id
        return Session(
            self, v1.JoinSessionRequest(session_id=session_id, role=role, body=body, name=name, stepper=stepper)
        )

    def access(self) -> v1.Access:
        """What this client's token is good for."""
        return self.connection.call("Tokens/GetAccess", v1.GetAccessRequest(), v1.Access)

    def create_join_token(
        self,
        session_id: str,
        role: str,
        *,
        body: str = "",
        label: str = "",
        keeps_time: bool = False,
        lifetime: float | timedelta | None = None,
    ) -> v1.JoinToken:
        """Only this result has the `token` itself. A `lifetime` is in real seconds.

        With `keeps_time`, its holders may set the clock, make time pass, and be steppers.
        """
        request = v1.CreateJoinTokenRequest(
            session_id=session_id, role=role, body=body, label=label, keeps_time=keeps_time
        )
        if lifetime is not None:
            request.lifetime.SetInParent()
            request.lifetime.FromTimedelta(lifetime if isinstance(lifetime, timedelta) else timedelta(seconds=lifetime))
        return self.connection.call("Tokens/CreateJoinToken", request, v1.JoinToken)

    def join_tokens(self, session_id: str) -> list[v1.JoinToken]:
        request = v1.ListJoinTokensRequest(session_id=session_id)
        return list(self.connection.call("Tokens/ListJoinTokens", request, v1.ListJoinTokensResponse).join_tokens)

    def revoke_join_token(self, session_id: str, token_id: str) -> None:
        """Its holders' open calls end, and they leave the session."""
        request = v1.RevokeJoinTokenRequest(session_id=session_id, id=token_id)
        self.connection.call("Tokens/RevokeJoinToken", request, Empty)

    def scenarios(self) -> list[v1.Scenario]:
        return list(
            self.connection.call("ListScenarios", v1.ListScenariosRequest(), v1.ListScenariosResponse).scenarios
        )

    def sessions(self) -> list[v1.Session]:
        """Oldest first. It warns if some are missing, because a node of a cluster did not answer."""
        request = v1.ListSessionsRequest(page_size=1000)
        sessions: list[v1.Session] = []
        while True:
            page = self.connection.call("ListSessions", request, v1.ListSessionsResponse)
            sessions += page.sessions
            for node in page.unreachable:
                warnings.warn(f"the node {node} did not answer, so its sessions are not listed", stacklevel=2)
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


def connect(
    address: str = "127.0.0.1:50051",
    *,
    token: str | None = None,
    token_file: FilePath | None = None,
    tls: bool | None = None,
    ca_file: FilePath | None = None,
) -> Client:
    """Reaches a server that is running. The connection is made at the first call. `Client` explains the options."""
    return Client(address, token=token, token_file=token_file, tls=tls, ca_file=ca_file)
