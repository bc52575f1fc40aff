"""The idle stream by which a server knows that this program is alive while it thinks."""

from __future__ import annotations

import contextlib
import math
import threading

from isqs import v1
from isqs._connection import Connection, Error, Outage, Stream


class Presence:
    """It is opened again whenever the server has been away, until it is closed or the participant is no more."""

    def __init__(self, connection: Connection, who: v1.InteractRequest.Open) -> None:
        self._connection = connection
        self._opening = v1.InteractRequest(open=who)
        self._closed = threading.Event()
        self._stream: Stream[v1.InteractResponse] | None = None
        # Before the caller goes on, and perhaps keeps the interpreter to itself.
        with contextlib.suppress(Error):
            self._open()
        threading.Thread(target=self._stay, name="isqs presence", daemon=True).start()

    def close(self) -> None:
        self._closed.set()
        if (stream := self._stream) is not None:
            stream.close()

    def _open(self) -> Stream[v1.InteractResponse]:
        stream = self._connection.converse("Simulator/Interact", v1.InteractResponse, self._opening.open.session_id)
        stream.exchange(self._opening)
        self._stream = stream
        if self._closed.is_set():
            stream.close()
        return stream

    def _stay(self) -> None:
        outage = Outage(math.inf, self._closed)
        # A `ValueError` is gRPC's word for a channel that another thread has just closed.
        with contextlib.suppress(ValueError):
            while True:
                try:
                    (self._stream or self._open()).read()
                    return
                except Error as error:
                    if (stream := self._stream) is not None:
                        stream.close()
                    self._stream = None
                    if not outage.wait_out(error):
                        return
