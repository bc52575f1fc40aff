"""Many worlds that step together, as arrays. `isqs.gym` is built on it."""

from __future__ import annotations

import operator
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from isqs import v1
from isqs._client import Client
from isqs._connection import Error
from isqs._models import Model, session_request
from isqs._server import Server
from isqs._values import Argument, Floats, as_list

if TYPE_CHECKING:
    from typing_extensions import Unpack

_FLOAT = np.dtype("<f8")


class Options(TypedDict, total=False):
    """What `Worlds` and the Gymnasium environments take. docs/agents.md explains them."""

    server: Client | str | None
    role: str
    body: str
    settings: Mapping[str, Argument]
    tolerance: float
    moves: Sequence[str]
    controls: Sequence[str]
    observations: Sequence[str]
    interval: float
    patience: float
    time_limit: float
    store: bool | v1.Recording
    events: bool


@dataclass(slots=True)
class Transition:
    """How the worlds stand. Each array has a row for each world, and is read-only."""

    #: In SI. NaN is what does not exist now, or is out of sight.
    observations: Floats
    rewards: Floats
    times: Floats
    #: Each is a `v1.Transition.Status`.
    statuses: NDArray[np.uint8]
    #: 0 for a move that the role can see would fail or change nothing.
    masks: NDArray[np.int8]
    notes: Sequence[v1.Transition.Note]


def _opening(model: Model, count: int, autoreset: bool, options: Options) -> v1.OpenEnvironment:
    if unknown := options.keys() - Options.__annotations__.keys():
        raise TypeError(f"there is no option {min(unknown)!r}; there are {', '.join(Options.__annotations__)}")
    if count < 1:
        raise ValueError(f"there must be a world or more, not {count}")
    store = options.get("store", False)
    opening = v1.OpenEnvironment(
        session=session_request(model, options.get("role", ""), options.get("settings"), options.get("tolerance")),
        body=options.get("body", ""),
        worlds=count,
        controls=as_list(options.get("controls", ())),
        interval=options.get("interval"),
        patience=options.get("patience"),
        time_limit=options.get("time_limit"),
        autoreset=autoreset,
        store=bool(store),
        events=options.get("events", False),
    )
    if isinstance(store, v1.Recording):
        opening.session.recording.CopyFrom(store)
    for field, texts in ((opening.moves, options.get("moves")), (opening.observations, options.get("observations"))):
        if texts is not None:
            field.SetInParent()
            field.texts.extend(as_list(texts))
    return opening


class Worlds:
    """`count` worlds of one model, for one role, which last until this is closed. It is for one thread at a time.

    With no `server` it starts one of its own. `spaces` names the moves, the controls and the observations.
    """

    def __init__(self, model: Model, count: int = 1, *, autoreset: bool = False, **options: Unpack[Options]) -> None:
        opening = _opening(model, count, autoreset, options)
        server = options.get("server")
        if opening.store and server is None:
            raise ValueError("stored episodes need a `server` that outlasts them, such as isqs.serve(database=...)")
        self.count = count
        self.client = server if isinstance(server, Client) else Server() if server is None else Client(server)
        self._owns_client = self.client is not server
        self._stream = self.client.connection.converse("Environments/Run", v1.EnvironmentResponse)
        try:
            self.spaces = self._stream.exchange(v1.EnvironmentRequest(open=opening)).spaces
        except BaseException:
            self.close()
            raise
        self._observed = (count, len(self.spaces.observations))
        self._masked = (count, len(self.spaces.moves))
        self._controlled = (count, len(self.spaces.controls))

    def close(self) -> None:
        """Stored episodes are whole once it returns."""
        self._stream.finish()
        if self._owns_client:
            self.client.close()

    def __enter__(self) -> Worlds:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def reset(self, seeds: Mapping[int, int] | Sequence[int]) -> Transition:
        """Begins an episode in each world that has a seed here. The first time, all must."""
        pairs = seeds.items() if isinstance(seeds, Mapping) else enumerate(seeds)
        reset = v1.ResetWorlds(seeds={operator.index(world): operator.index(seed) for world, seed in pairs})
        return self._exchange(v1.EnvironmentRequest(reset=reset))

    def step(self, moves: ArrayLike | None = None, controls: ArrayLike | None = None) -> Transition:
        """`moves` has a move's number for each world, and `controls` a row of values, in which NaN leaves one alone."""
        request = v1.EnvironmentRequest()
        request.step.SetInParent()
        if moves is not None:
            numbers = np.asarray(moves)
            if numbers.shape != (self.count,) or numbers.dtype.kind not in "iu":
                raise ValueError(f"the moves must be one whole number for each of {self.count} worlds, not {moves!r}")
            request.step.moves.extend(numbers.tolist())
        if controls is not None:
            values = np.asarray(controls, _FLOAT)
            if values.shape != self._controlled:
                raise ValueError(f"the controls must have the shape {self._controlled}, not {values.shape}")
            request.step.controls = values.tobytes()
        return self._exchange(request)

    def _exchange(self, request: v1.EnvironmentRequest) -> Transition:
        response = self._stream.exchange(request)
        if response.HasField("error"):
            raise Error.of(response.error)
        packed = response.transition
        return Transition(
            np.frombuffer(packed.observations, _FLOAT).reshape(self._observed),
            np.frombuffer(packed.rewards, _FLOAT),
            np.frombuffer(packed.times, _FLOAT),
            np.frombuffer(packed.statuses, np.uint8),
            np.frombuffer(packed.masks, np.int8).reshape(self._masked),
            packed.notes,
        )
