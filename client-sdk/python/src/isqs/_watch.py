"""A stream of frames, and the values that they add up to."""

from __future__ import annotations

import threading
from collections.abc import Iterator

from isqs import v1
from isqs._connection import Connection, Error, Stream
from isqs._trace import read_events
from isqs._values import Floats, Reading, from_array, from_message


class Watch(Iterator[v1.Frame]):
    """Gives frames until the session ends or `close` is called. `values` is their sum, by path, as of `time`.

    `arrays` has those that were asked for, and `rows` the path of the part in each of their rows.

    It goes on after a broken connection or a restart of the server, and the next frame has the events that it missed.
    """

    def __init__(self, connection: Connection, request: v1.WatchRequest, role: str, watcher: object) -> None:
        # To drop the watcher would be to leave the session, and to drop its client might stop the server.
        self._watcher = watcher
        self.values: dict[str, Reading] = {}
        self.arrays: dict[str, Floats] = {}
        self.rows: dict[str, list[str]] = {}
        self.time = 0.0
        self.last_frame = request.after_frame
        self._connection, self._request, self._role = connection, request, role
        self._closed = threading.Event()
        self._stream: Stream[v1.Frame] | None = None
        self._latest: v1.Frame | None = None
        # Once the first frame has come, nothing that is done afterwards can be missed.
        self._first = self._read()

    def __next__(self) -> v1.Frame:
        frame, self._first = self._first, None
        try:
            frame = frame if frame is not None else self._read()
        except Error as error:
            if error.code != "CANCELLED" and error.reason != "SESSION_ENDED" and not self._closed.is_set():
                raise
        if frame is None:
            raise StopIteration
        if frame.full:
            self.values.clear()
        for path, value in frame.values.items():
            self.values[path] = from_message(value)
            if self.values[path] is None:
                del self.values[path]
        for name, array in frame.arrays.items():
            self.arrays[name] = from_array(array)
            if array.new_rows:
                self.rows[name] = list(array.parts)
        self.time, self.last_frame = frame.time, frame.number
        return frame

    def notices(self) -> Iterator[v1.Notice]:
        """Reads on, and gives each time that one of the watch's conditions becomes true."""
        for frame in self:
            yield from frame.notices

    def close(self) -> None:
        """Any thread may call it."""
        self._closed.set()
        if (stream := self._stream) is not None:
            stream.close()

    def __enter__(self) -> Watch:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _read(self) -> v1.Frame | None:
        outage = self._connection.outage(self._closed)
        while True:
            try:
                frame = self._open() if self._stream is None else self._stream.read()
            except Error as error:
                self._stream = None
                if not outage.wait_out(error):
                    raise
            else:
                self._latest = frame or self._latest
                return frame

    def _open(self) -> v1.Frame | None:
        latest = self._latest
        if latest is not None:
            self._request.after_frame = latest.number
        self._stream = self._connection.listen("Simulator/Watch", self._request, v1.Frame)
        if self._closed.is_set():
            self._stream.close()
        frame = self._stream.read()
        if frame is not None and latest is not None and frame.full and frame.rewinds == latest.rewinds:
            frame.events.extend(self._events_between(latest.last_event_sequence, frame.last_event_sequence))
        return frame

    def _events_between(self, after: int, last: int) -> list[v1.Event]:
        if after >= last:
            return []
        try:
            events = read_events(self._connection, self._request.session_id, after, self._role)
        except Error as error:
            # A session that stores nothing has none to give.
            if error.reason != "INVALID_ARGUMENT":
                raise
            return []
        return [event for event in events if event.sequence <= last]
