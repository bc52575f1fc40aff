"""A client for the isqs simulation server. Quantities are in SI, and times in simulated seconds.

    with isqs.serve() as server:
        plant = server.create("pipeline", role="trainee")
        plant.do("close(inlet); close(outlet); disconnect pipe")

`isqs.v1` has the protocol's messages, and `isqs.gym` has Gymnasium environments.
"""

from isqs import v1
from isqs._client import Client, connect
from isqs._connection import Error
from isqs._models import source
from isqs._server import Server, serve
from isqs._session import Session
from isqs._trace import Trace
from isqs._values import Text
from isqs._watch import Watch
from isqs._worlds import Transition, Worlds

__version__ = "0.1.0"
__all__ = [
    "Client",
    "Error",
    "Server",
    "Session",
    "Text",
    "Trace",
    "Transition",
    "Watch",
    "Worlds",
    "connect",
    "serve",
    "source",
    "v1",
]
