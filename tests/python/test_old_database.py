"""A database of version 1 is read as it is, and migrated whole.

In it, 2 A charge a cell of 1 F for 4 s. In `ended` it then meets a cell of 3 F that is at 4 V. In `fork` it is charged
for another second. The server of `open` died.
"""

import contextlib
import csv
import io
import shutil
import signal
import sqlite3
from pathlib import Path
from typing import Any

import pytest
from models import ROOT
from restarts import WORKS, Site, refused

from isqs import v1

FIXTURE = ROOT / "tests" / "store" / "version_1" / "isqs.sqlite"


def tables_of(path: Path) -> dict[str, list[dict[str, Any]]]:
    with contextlib.closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as connection:
        connection.row_factory = sqlite3.Row
        names = [row["name"] for row in connection.execute("SELECT name FROM sqlite_schema WHERE type = 'table'")]
        return {name: [dict(row) for row in connection.execute(f"SELECT * FROM {name}")] for name in names}


def exports_of(site: Site) -> dict[tuple[str, str], list[dict[str, str]]]:
    return {
        (session, what): list(csv.DictReader(io.StringIO(site.run("export", session, what).stdout)))
        for session in ("ended", "fork", "open")
        for what in ("values", "events", "journal")
    }


def test_version_1_is_read_as_it_is_and_migrated_whole(tmp_path: Path) -> None:
    with Site(tmp_path) as site:
        site.stop(signal.SIGTERM)
        schema = site.sql("SELECT name, sql FROM sqlite_schema ORDER BY name")
        shutil.copyfile(FIXTURE, site.database)
        assert site.sql("PRAGMA user_version") == [(1,)]

        exports = exports_of(site)
        assert site.run("backup", "copy.db").returncode == 0 and site.run("debrief", "ended").returncode == 0
        assert site.database.read_bytes() == FIXTURE.read_bytes()
        assert tables_of(tmp_path / "copy.db") == tables_of(FIXTURE)
        values = exports["ended", "values"]
        # One for each half second, and the other sides of the events at 0, 4 and 5 s.
        assert len(values) == 401 + 3 and float(values[-1]["time"]) == 200
        assert [float(values[row]["a.v"]) for row in (0, 4, -1)] == pytest.approx([0, 3, (8 + 3 * 4) / 4])
        assert float(exports["fork", "values"][-1]["a.v"]) == pytest.approx(10)
        assert [row["kind"] for row in exports["ended", "events"]] == [
            "action",
            "cancelled",
            "structure",
            "jump",
            "emit",
        ]
        assert [row["kind"] for row in exports["ended", "journal"]] == [
            "statements",
            "cancel",
            "statements",
            "demonstration",
        ]
        assert exports["ended", "journal"][0]["text"] == "charge(10 s) // Größe"

        site.start()
        site.stop(signal.SIGTERM)
        assert site.sql("SELECT name, sql FROM sqlite_schema ORDER BY name") == schema
        migrated = tables_of(site.database)
        for table, rows in tables_of(FIXTURE).items():
            assert rows and len(rows) == len(migrated[table])
            assert all(old.items() <= new.items() for old, new in zip(rows, migrated[table]))
        assert exports_of(site) == exports

        site.start()
        client = site.connect()
        assert {(session.id, session.parent_id, session.time, session.state) for session in client.sessions()} == {
            ("ended", "", 200, v1.Session.ENDED),
            ("fork", "ended", 6, v1.Session.ENDED),
            ("open", "", 2, v1.Session.ENDED),
        }
        with refused("SESSION_ENDED"):
            client.join("open")
        review = client.connection.call("Review", v1.ReviewRequest(session_id="ended", time=7), v1.ReviewResponse)
        assert review.frame.values["b.stored"].number == pytest.approx(15)
        assert client.create(WORKS).advance(1).time == 1
        client.erase("ended")
        assert client.trace("fork")["a.v"][-1] == pytest.approx(10)
