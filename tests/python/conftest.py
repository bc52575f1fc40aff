"""One real server for all the tests."""

from collections.abc import Iterator

import pytest

import isqs


@pytest.fixture(scope="session")
def server() -> Iterator[isqs.Server]:
    with isqs.serve() as running:
        yield running
