"""One participant's place in a session."""

from __future__ import annotations

import contextlib
import itertools
import weakref
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from google.protobuf.duration_pb2 import Duration
from google.protobuf.empty_pb2 import Empty

from isqs import v1
from isqs._connection import Error, Reply
from isqs._presence import Presence
from isqs._trace import Trace
from isqs._values import Argument, Floats, Reading, as_list, flattened, from_message, to_message
from isqs._watch import Watch

if TYPE_CHECKING:
    from isqs._client import Client

_LEAVE_TIMEOUT = 2.0
_IDLE_TIMEOUT = Duration(seconds=2)
_NO_VALUES = v1.Selection(events_only=True)

_Operation = v1.OperationalAction
_Edit = v1.StructuralAction


class Session:
    """`Client.create` and `Client.join` make one. Several threads may call it at once.

    To leave it, drop it or die cancels its running actions. The session itself goes on.
    """

    def __init__(self, client: Client, request: v1.JoinSessionRequest) -> None:
        self.client = client
        self.id = request.session_id
        request.idle_timeout.CopyFrom(_IDLE_TIMEOUT)
        self.participant = client.connection.call("JoinSession", request, v1.Participant)
        self._requests = itertools.count(1)
        who = v1.InteractRequest.Open(session_id=self.id, participant_id=self.participant.id)
        self._withdraw = weakref.finalize(self, Presence(client.connection, who).close)

    def __repr__(self) -> str:
        return f"<Session {self.id} as {self.participant.role}>"

    def __enter__(self) -> Session:
        return self

    def __exit__(self, *exception: object) -> None:
        # The server drops one that could not say goodbye.
        with contextlib.suppress(Error):
            self.leave()

    def leave(self, keep_actions: bool = False) -> None:
        try:
            self._call("LeaveSession", v1.LeaveSessionRequest(keep_actions=keep_actions), Empty, _LEAVE_TIMEOUT)
        finally:
            self._withdraw()

    def fork(self, *, name: str = "client") -> Session:
        """Joins a paused copy of the session, in this role and body."""
        copy = self._call("ForkSession", v1.ForkSessionRequest(), v1.Session)
        return self.client.join(copy.id, name=name, body=self.participant.body)

    def info(self) -> v1.Session:
        return self._call("GetSession", v1.GetSessionRequest(), v1.Session)

    def describe(self) -> v1.Description:
        return self._call("Describe", v1.DescribeRequest(), v1.Description)

    @property
    def time(self) -> float:
        return self.info().time

    # Acting. Each but `do` returns at once, with an action that is done or still running. A refusal raises.

    def do(self, statements: str, within: float = 3600) -> Reading:
        """Runs statements to their end, and gives what they return."""
        return from_message(self.finish(self.execute(statements), within).value)

    def execute(self, statements: str) -> v1.Action:
        return self.act(v1.ActRequest(statements=statements)).action

    def instruct(self, instruction: str) -> v1.Action:
        """In English. The action has the statements that it became. An unclear one raises `UNCLEAR`."""
        return self.act(v1.ActRequest(instruction=instruction)).action

    def set(self, variable: str, value: Argument) -> v1.Action:
        return self._operate(_Operation(set=_Operation.Set(variable=variable, value=to_message(value))))

    def ramp(self, variable: str, value: Argument, duration: float) -> v1.Action:
        return self._operate(
            _Operation(ramp=_Operation.Ramp(variable=variable, value=to_message(value), duration=duration))
        )

    def hold(self, variable: str, value: Argument, until: str = "", within: float | None = None) -> v1.Action:
        """With no condition, until it is cancelled."""
        hold = _Operation.Hold(variable=variable, value=to_message(value), until=until, within=within)
        return self._operate(_Operation(hold=hold))

    def call(self, action: str, *arguments: Argument) -> v1.Action:
        return self._operate(_Operation(call=_Operation.Call(action=action, arguments=map(to_message, arguments))))

    def connect(self, *ports: str) -> v1.Action:
        return self._edit(_Edit(connect=_Edit.Connect(ports=ports)))

    def disconnect(self, part_or_port: str) -> v1.Action:
        return self._edit(_Edit(disconnect=_Edit.Target(path=part_or_port)))

    def reconnect(self, part_or_port: str) -> v1.Action:
        return self._edit(_Edit(reconnect=_Edit.Target(path=part_or_port)))

    def add(self, name: str, type: str, arguments: Mapping[str, Argument] | None = None, label: str = "") -> v1.Action:
        values = {path: to_message(value) for path, value in (arguments or {}).items()}
        return self._edit(_Edit(add=_Edit.Add(name=name, type=type, arguments=values, label=label)))

    def remove(self, part: str) -> v1.Action:
        return self._edit(_Edit(remove=_Edit.Target(path=part)))

    def restore(self, part: str) -> v1.Action:
        return self._edit(_Edit(restore=_Edit.Target(path=part)))

    def act(self, request: v1.ActRequest) -> v1.ActResponse:
        """Any action. It is sent again if the connection breaks, and is never done twice."""
        signed = v1.ActRequest()
        signed.CopyFrom(request)
        # To look twice does no harm, and the server remembers only so many answers.
        if not signed.request_id and signed.WhichOneof("action") not in ("sensory", "cognitive"):
            signed.request_id = self._new_request_id()
        return self._call("Act", signed, v1.ActResponse)

    # Running actions.

    def action(self, action_id: int) -> v1.Action:
        return self._call("GetAction", v1.GetActionRequest(action_id=action_id), v1.Action)

    def cancel(self, action: v1.Action) -> v1.Action:
        return self._call("CancelAction", v1.CancelActionRequest(action_id=action.id), v1.Action)

    def wait(self, action: v1.Action) -> v1.Action:
        """Waits for it to end, however it ends, while something else makes time pass."""
        if not isinstance(action, v1.Action):
            raise TypeError(f"`wait` takes an action, not {action!r}; `advance(seconds)` lets time pass")
        return self._call("WaitAction", v1.WaitActionRequest(action_id=action.id), v1.Action)

    def finish(self, action: v1.Action, within: float = 3600) -> v1.Action:
        """Advances until it ends. It raises if the action fails or is cancelled, or still runs after `within`."""
        if action.state == v1.Action.RUNNING:
            request = v1.AdvanceRequest(time=self.time + within, until_action_id=action.id, selection=_NO_VALUES)
            if self._advance(request).outcome == v1.AdvanceResponse.FINISHED:
                self._advance(request)
            action = self.action(action.id)
        if action.state == v1.Action.RUNNING:
            raise Error(f"the action is still running after {within:g} s", "TIMED_OUT", "FAILED_PRECONDITION")
        if action.state != v1.Action.DONE:
            raise Error.of(action.error)
        return action

    # Sensing and asking.

    def __getitem__(self, expression: str) -> Reading:
        """The value of a path or any other expression."""
        return from_message(self.sense(expression)[0].value)

    def read(self, expression: str) -> float:
        value = self[expression]
        if not isinstance(value, float):
            raise Error(f"{expression} is not a number, or does not exist now", "INVALID_ARGUMENT", "INVALID_ARGUMENT")
        return value

    def holds(self, condition: str) -> bool:
        value = self[condition]
        if not isinstance(value, bool):
            raise Error(f"{condition} is not a Bool, or does not exist now", "INVALID_ARGUMENT", "INVALID_ARGUMENT")
        return value

    def sense(self, *expressions: str | Sequence[str]) -> list[v1.Reading]:
        """All at one instant, with their units."""
        return list(self.act(v1.ActRequest(sensory=v1.SensoryAction(expressions=flattened(expressions)))).readings)

    def array(self, name: str) -> Floats:
        """One variable of all present parts of a type, such as `Boid.position`, with a row for each part."""
        with self.watch(arrays=[name]) as watch:
            next(watch)
            return watch.arrays[name]

    def ask(self, question: str | v1.CognitiveAction) -> v1.Answer:
        """Any question, as it is typed at the shell or as a message. The answer's `text` is in English."""
        action = v1.CognitiveAction(question=question) if isinstance(question, str) else question
        return self.act(v1.ActRequest(cognitive=action)).answer

    def what_if(self, alternatives: Sequence[str], duration: float) -> v1.WhatIfAnswer:
        """Tries each text of statements on a copy, side by side. The answers are in the same order."""
        trials = v1.CognitiveAction.WhatIf(alternatives=as_list(alternatives), duration=duration)
        return self.ask(v1.CognitiveAction(what_if=trials)).what_if

    def watch(
        self,
        *paths: str | Sequence[str],
        arrays: Sequence[str] = (),
        conditions: Sequence[str] = (),
        frame_rate: float | None = None,
        after_frame: int = 0,
    ) -> Watch:
        """Frames of those variables, parts and arrays, or else of everything."""
        request = v1.WatchRequest(
            selection=v1.Selection(paths=flattened(paths), arrays=as_list(arrays)),
            conditions=[v1.Condition(expression=condition) for condition in as_list(conditions)],
            frame_rate=frame_rate,
            after_frame=after_frame,
            session_id=self.id,
            participant_id=self.participant.id,
        )
        return Watch(self.client.connection, request, self.participant.role, self)

    # The stored trace, as this role sees it.

    def events(self, after_sequence: int = 0) -> list[v1.Event]:
        return self.client.events(self.id, after_sequence=after_sequence, role=self.participant.role)

    def trace(self, *variables: str | Sequence[str]) -> Trace:
        """Of those that are sampled: inputs, faults, sensors, states and what `record` names. All, unless named."""
        return self.client.trace(self.id, *variables, role=self.participant.role)

    # Time. An advance also ends when the exercise finishes.

    def advance(self, duration: float, *, values: bool = True) -> v1.Frame:
        """The frame has every value, unless `values` is false. For a crowd, that saves much time."""
        return self._advance(v1.AdvanceRequest(duration=duration, selection=None if values else _NO_VALUES)).frame

    def advance_until(self, condition: str, within: float) -> float | None:
        """The first time at which the condition holds, where time then stands; None if `within` passes first."""
        response = self._advance(v1.AdvanceRequest(duration=within, until_condition=condition, selection=_NO_VALUES))
        return response.frame.time if response.outcome == v1.AdvanceResponse.CONDITION_MET else None

    def pause(self) -> None:
        self.set_clock(v1.Clock(mode=v1.Clock.PAUSED))

    def run_in_real_time(self, speed: float = 1) -> None:
        self.set_clock(v1.Clock(mode=v1.Clock.REAL_TIME, speed=speed))

    def run_in_lockstep(self) -> None:
        self.set_clock(v1.Clock(mode=v1.Clock.LOCKSTEP))

    def set_clock(self, clock: v1.Clock) -> None:
        self._call("SetClock", v1.SetClockRequest(clock=clock), v1.Session)

    def _advance(self, request: v1.AdvanceRequest) -> v1.AdvanceResponse:
        if request.HasField("duration"):
            request.request_id = self._new_request_id()
        return self._call("Advance", request, v1.AdvanceResponse)

    def _new_request_id(self) -> str:
        return f"{self.participant.id}/{next(self._requests)}"

    def _operate(self, action: v1.OperationalAction) -> v1.Action:
        return self.act(v1.ActRequest(operational=action)).action

    def _edit(self, action: v1.StructuralAction) -> v1.Action:
        return self.act(v1.ActRequest(structural=action)).action

    def _call(self, method: str, request: Any, reply: type[Reply], timeout: float | None = None) -> Reply:
        request.session_id = self.id
        request.participant_id = self.participant.id
        return self.client.connection.call(method, request, reply, timeout)
