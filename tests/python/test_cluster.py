"""Two servers behind HAProxy."""

import json
import math
import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pytest
from cluster import NODES, TOKEN, Cluster, Ports, make_certificate
from models import BASIN, BINARY, ROOT
from servers import PATIENCE, eventually, fetch

import isqs
from isqs import v1

SIGNED = {"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/json"}


@dataclass
class Site:
    cluster: Cluster
    certificate: Path
    secure: Ports
    plain: Ports

    def client(self, token: str = TOKEN) -> isqs.Client:
        client = isqs.connect(self.secure.address, token=token, ca_file=self.certificate)
        client.patience = PATIENCE
        return client

    def one_on_each_node(self, model: str | v1.Source = BASIN) -> list[isqs.Session]:
        client = self.client()
        found: dict[str, isqs.Session] = {}

        def make_one() -> bool:
            session = client.create(model)
            found[node_of(session.id)] = session
            return len(found) == len(NODES)

        eventually(make_one)
        return [found[name] for name in NODES]


def node_of(session_id: str) -> str:
    return session_id.rpartition("-")[0]


def listed(client: isqs.Client, size: int = 0, token: str = "", local: bool = False) -> v1.ListSessionsResponse:
    request = v1.ListSessionsRequest(page_size=size, page_token=token, local=local)
    return client.connection.call("ListSessions", request, v1.ListSessionsResponse)


@pytest.fixture(scope="module")
def site(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Site]:
    folder = tmp_path_factory.mktemp("cluster")
    certificate = make_certificate(folder)
    with Cluster(folder) as cluster:
        yield Site(cluster, certificate, cluster.proxy(certificate), cluster.proxy())


def test_every_road_leads_to_a_sessions_own_node(site: Site) -> None:
    for tap, session in enumerate(site.one_on_each_node(), 1):
        with session.watch() as frames:
            session.set("tap", tap)
            session.advance(10)
            assert any(frame.time == 10 for frame in frames)
        assert session.read("level") == pytest.approx(tap * (1 - math.exp(-1)), rel=1e-4)
        assert session.fork().read("tap") == tap
        # Each twice, since a call that is not routed goes to the nodes in turn.
        guest = site.client(site.client().create_join_token(session.id, "instructor").token)
        for _ in NODES:
            shell = [BINARY, "shell", "--server", site.plain.address, "--token", TOKEN, "--session", session.id]
            assert subprocess.check_output(shell, input=f"tap == {tap}\n", text=True) == "true\n"
        for _ in NODES:
            assert guest.access().join_token.session_id == session.id
        for _ in NODES:
            assert fetch(f"http://127.0.0.1:{site.plain.http}/sessions/{session.id}/debrief", SIGNED)[0] == 200


def test_a_call_that_is_not_routed_is_told_how_to_be(site: Site) -> None:
    _, elsewhere = site.one_on_each_node()
    url = f"{site.cluster.nodes[NODES[0]].url}/isqs.v1.Simulator/GetSession"
    status, text = fetch(url, SIGNED, json.dumps({"sessionId": elsewhere.id}).encode())
    assert status == 404 and "isqs-session" in text
    for absent in ("isqs-1-000000000000", "isqs-9-000000000000", "nothing"):
        with pytest.raises(isqs.Error) as refusal:
            site.client().join(absent)
        assert refusal.value.reason == "SESSION_NOT_FOUND"


def test_the_proxy_lets_in_no_more_than_a_node_does(site: Site) -> None:
    with pytest.raises(isqs.Error) as refusal:
        site.client("").sessions()
    assert refusal.value.reason == "UNAUTHENTICATED"
    assert fetch(f"http://127.0.0.1:{site.plain.http}/metrics", SIGNED)[0] == 404


@pytest.mark.parametrize("size", [1, 2, 3, 1000])
def test_the_list_covers_all_nodes_in_pages(site: Site, size: int) -> None:
    site.one_on_each_node()
    nodes = [isqs.connect(ports.address, token=TOKEN) for ports in site.cluster.ports.values()]
    each = [listed(node, 1000, local=True).sessions for node in nodes]
    assert [{node_of(session.id) for session in own} for own in each] == [{name} for name in NODES]
    everything = sorted((session.create_time.seconds, session.id) for own in each for session in own)

    client = site.client()
    pages = [listed(client, size)]
    while pages[-1].next_page_token:
        pages.append(listed(client, size, pages[-1].next_page_token))
    assert [session.id for page in pages for session in page.sessions] == [name for _, name in everything]
    assert len(pages) == math.ceil(len(everything) / size)
    assert not any(page.unreachable for page in pages)
    with pytest.raises(isqs.Error, match="page_token"):
        listed(client, size, "made up")


def test_a_client_that_dies_behind_the_proxy_leaves(site: Site) -> None:
    session, _ = site.one_on_each_node()
    program = f"""
import isqs, time
session = isqs.connect({site.plain.address!r}, token={TOKEN!r}).join({session.id!r}, name="doomed")
session.hold("lid", True)
time.sleep({PATIENCE})
"""
    with subprocess.Popen([sys.executable, "-c", program]) as doomed:
        eventually(lambda: session.holds("lid"))
        doomed.kill()
    eventually(lambda: not session.holds("lid"))


def test_a_node_is_killed_and_comes_back(site: Site) -> None:
    spared, struck = site.one_on_each_node()
    client = site.client()
    for session in (spared, struck):
        session.advance(10)
        session.set("tap", 1)
    frames = struck.watch()
    next(frames)
    site.cluster.kill(NODES[1])

    spared.advance(10)
    assert spared.read("level") == pytest.approx(1 - math.exp(-1), rel=1e-4)
    assert [node_of(client.create(BASIN).id) for _ in range(4)] == [NODES[0]] * 4
    with pytest.warns(UserWarning, match=NODES[1]):
        assert {node_of(session.id) for session in client.sessions()} == {NODES[0]}
    impatient = site.client()
    impatient.patience = 0
    with pytest.raises(isqs.Error) as refusal:
        impatient.events(struck.id)
    assert refusal.value.code == "UNAVAILABLE"

    site.cluster.start(NODES[1])
    struck.advance(10)
    assert struck.read("level") == pytest.approx(1 - math.exp(-1), rel=1e-4)
    assert any(frame.time == 20 for frame in frames)
    # The node that is back has the whole list at once. The other finds it again within a second.
    with isqs.connect(site.cluster.ports[NODES[0]].address, token=TOKEN) as other:
        eventually(lambda: not listed(other).unreachable)
    assert struck.id in [session.id for session in client.sessions()]
    assert [node_of(session.id) for session in site.one_on_each_node()] == NODES


def test_browsers_go_on_when_their_node_comes_back(site: Site) -> None:
    """The browsers' script says when to kill and to start a node, and waits to hear that it is done."""
    spared, struck = site.one_on_each_node("pipeline")
    invitation = site.client().create_join_token(struck.id, "trainee").token
    script = ROOT / "web-viewer" / "test" / "through_proxy.js"
    command = ["node", str(script), f"https://127.0.0.1:{site.secure.http}/", TOKEN, spared.id, invitation]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as browsers:
        assert browsers.stdout
        for order in browsers.stdout:
            {"kill\n": site.cluster.kill, "start\n": site.cluster.start}[order](NODES[1])
            print("done", file=browsers.stdin, flush=True)
    assert browsers.returncode == 0
    assert spared.holds("inlet.opening < 0.5 and outlet.opening == 1")
    assert struck.holds("inlet.opening < 0.5 and outlet.opening < 0.5")


def test_nodes_with_certificates_call_each_other_over_tls(tmp_path: Path) -> None:
    certificate = str(make_certificate(tmp_path))
    with Cluster(tmp_path, "--tls-cert", certificate, "--tls-key", "../tls.key", "--tls-ca", certificate) as cluster:
        first, second = (isqs.connect(one.address, token=TOKEN, ca_file=certificate) for one in cluster.ports.values())
        made = second.create(BASIN).id
        assert [session.id for session in first.sessions()] == [made]


def test_the_manifests_and_the_proxy_agree_on_the_nodes() -> None:
    proxy, settings, nodes = (
        (ROOT / "deploy" / name).read_text("utf-8")
        for name in ("haproxy.cfg", "kustomization.yaml", "kubernetes/nodes.yaml")
    )
    names = [f"isqs-{number}" for number in range(int(re.findall(r"replicas: (\d+)", nodes)[0]))]
    assert re.findall(r"server (\S+) \1\.nodes\.", proxy) == names * 2
    assert re.findall(r"([\w-]+)=\1\.nodes:", settings) == names
    usage = subprocess.check_output([BINARY, "serve", "--help"], text=True)
    for file in (file for file in (ROOT / "deploy").rglob("*") if file.is_file()):
        for name in re.findall(r"\bISQS_(\w+)", file.read_text("utf-8")):
            assert f"--{name.lower().replace('_', '-')} " in usage, f"{file.name}: {name}"
