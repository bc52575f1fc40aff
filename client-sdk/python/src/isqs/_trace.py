"""What is stored of a session, from all its pages."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from isqs import v1
from isqs._connection import Connection
from isqs._values import Floats


class Trace(Mapping[str, Floats]):
    """Samples as arrays of one length, by path, with their `time`.

    A time comes twice where values jump: before the events, and after. A `Bool` is 0 or 1, and what did not exist then
    is NaN.
    """

    def __init__(self, time: Floats, columns: Mapping[str, Floats]) -> None:
        self.time = time
        self._columns = dict(columns)

    def __getitem__(self, variable: str) -> Floats:
        return self._columns[variable]

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __len__(self) -> int:
        return len(self._columns)

    def __repr__(self) -> str:
        return f"<Trace of {len(self.time)} samples: {', '.join(self)}>"


def read_trace(connection: Connection, session_id: str, variables: Sequence[str], role: str) -> Trace:
    request = v1.ListSamplesRequest(session_id=session_id, variables=variables, role=role, page_size=10_000)
    samples: list[v1.Sample] = []
    while True:
        page = connection.call("ListSamples", request, v1.ListSamplesResponse)
        samples += page.samples
        request.page_token = page.next_page_token
        if not request.page_token:
            break
    # A running session may have gained variables between two pages.
    table = np.full((len(page.variables), len(samples)), np.nan)
    for row, sample in enumerate(samples):
        table[: len(sample.values), row] = sample.values
    return Trace(np.array([sample.time for sample in samples]), dict(zip(page.variables, table)))


def read_events(connection: Connection, session_id: str, after: int, role: str) -> list[v1.Event]:
    request = v1.ListEventsRequest(session_id=session_id, after_sequence=after, role=role, page_size=10_000)
    events: list[v1.Event] = []
    while True:
        page = connection.call("ListEvents", request, v1.ListEventsResponse)
        events += page.events
        request.page_token = page.next_page_token
        if not request.page_token:
            return events
