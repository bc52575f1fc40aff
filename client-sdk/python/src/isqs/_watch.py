"""A stream of frames, and the values that they add up to."""

from __future__ import annotations

from collections.abc import Iterator

from isqs import v1
from isqs._connection import Connection, Error
from isqs._values import Reading, from_message


class Watch(Iterator[v1.Frame]):
    """Gives frames until the session ends or `close` is called. `values` is their sum, by path, as of `time`."""

    def __init__(self, connection: Connection, request: v1.WatchRequest, watcher: object) -> None:
        # To drop the watcher would be to leave the session, and to drop its client might stop the server.
        self._watcher = watcher
        self.values: dict[str, Reading] = {}
        self.time = 0.0
        self.last_frame = request.after_frame
        self._stream = connection.listen("Simulator/Watch", request, v1.Frame)
        # Once the first frame has come, nothing that is done afterwards can be missed.
        self._first = self._stream.read()

    def __next__(self) -> v1.Frame:
        frame, self._first = self._first, None
        try:
            frame = frame if frame is not None else self._stream.read()
        except Error as error:
            if error.code != "CANCELLED" and error.reason != "SESSION_ENDED":
                raise
        if frame is None:
            raise StopIteration
        if frame.full:
            self.values.clear()
        for path, value in frame.values.items():
            self.values[path] = from_message(value)
            if self.values[path] is None:
                del self.values[path]
        self.time, self.last_frame = frame.time, frame.number
        return frame

    def notices(self) -> Iterator[v1.Notice]:
        """Reads on, and gives each time that one of the watch's conditions becomes true."""
        for frame in self:
            yield from frame.notices

    def close(self) -> None:
        """Any thread may call it."""
        self._stream.close()

    def __enter__(self) -> Watch:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
