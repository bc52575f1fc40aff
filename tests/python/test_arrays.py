"""Crowds in frames and descriptions."""

import numpy as np
import pytest

import isqs
from isqs import v1

CROWD = """
part Walker {
  parameter rank = 0
  /// Where it stands.
  discrete position: m[3] = [0 m, rank * 1 m, 0 m]
  var height = rank * 1 m
  der(height) = 2 m/s
  let ahead = position + [1 m, 0 m, 0 m]
  discrete secret = rank
  parameter name = "Ann"
  every 1 s { position := position + [rank * 1 m, 0 m, 0 m] }
  mode Fresh { when time > rank * 1 s + 0.5 s -> Tired }
  mode Tired { discrete rest = rank }
  solids { sphere position radius 20 cm }
}
part Runner extends Walker {}
part Ghost { discrete position: m[3] = 0 }

scenario Crowd {
  parameter count: Int = 40
  runner: Runner(rank = 100)
  for i in 1..count { walker[i]: Walker(rank = i) }
  role guard { sees walker[2].position, runner.position }
}
"""
RANKS = np.array([100, *range(1, 41)])
PATHS = ["runner", *(f"walker[{rank}]" for rank in range(1, 41))]


@pytest.fixture
def crowd(server: isqs.Server) -> isqs.Session:
    return server.create(isqs.source(CROWD), record=v1.Recording(disabled=True))


def frame_of(session: isqs.Session, duration: float, selection: v1.Selection, after: int = 0) -> v1.Frame:
    request = v1.AdvanceRequest(session_id=session.id, duration=duration, selection=selection, after_frame=after)
    return session.client.connection.call("Advance", request, v1.AdvanceResponse).frame


def test_an_array_has_a_row_for_each_part_of_a_type(crowd: isqs.Session) -> None:
    assert not crowd.advance(2.75, values=False).values
    positions = np.column_stack([2 * RANKS, RANKS, 0 * RANKS])
    np.testing.assert_array_equal(crowd.array("Walker.position"), positions)
    np.testing.assert_array_equal(crowd.array("Walker.ahead"), positions + [1, 0, 0])
    np.testing.assert_allclose(crowd.array("Walker.height"), RANKS + 5.5)
    np.testing.assert_array_equal(crowd.array("Walker.rest"), np.where(RANKS <= 2, RANKS, np.nan))
    np.testing.assert_array_equal(crowd.array("Runner.position"), [[200, 100, 0]])


def test_a_frame_has_only_the_arrays_that_have_changed(crowd: isqs.Session) -> None:
    selection = v1.Selection(arrays=["Walker.position", "Walker.height"], single_precision=True)
    first = frame_of(crowd, 0, selection)
    assert not first.values and not first.parts
    assert list(first.arrays["Walker.position"].parts) == PATHS
    between = frame_of(crowd, 0.25, selection, first.number)
    assert list(between.arrays) == ["Walker.height"]
    moved = frame_of(crowd, 1, selection, between.number).arrays["Walker.position"]
    assert not moved.new_rows and not moved.parts and not moved.doubles
    np.testing.assert_array_equal(np.frombuffer(moved.floats, "<f4")[::3], RANKS)


def test_rows_come_and_go_with_their_parts(crowd: isqs.Session) -> None:
    with crowd.watch(arrays=["Walker.rank", "Ghost.position"]) as watch:
        next(watch)
        assert watch.arrays["Ghost.position"].size == 0
        for statement, paths, ranks in [
            ("remove runner", PATHS[1:], RANKS[1:]),
            ("add late: Runner(rank = 7)", [*PATHS[1:], "late"], [*RANKS[1:], 7]),
            ("add runner", [*PATHS, "late"], [*RANKS, 7]),
        ]:
            crowd.do(statement)
            next(frame for frame in watch if "Walker.rank" in frame.arrays)
            assert watch.rows["Walker.rank"] == paths
            np.testing.assert_array_equal(watch.arrays["Walker.rank"], ranks)


def test_modes_come_without_values(crowd: isqs.Session) -> None:
    selection = v1.Selection(arrays=["Walker.rank"], all_parts=True)
    first = frame_of(crowd, 0, selection)
    assert [part.modes for part in first.parts if part.path] == [["Fresh"]] * 41
    later = frame_of(crowd, 3, selection, first.number)
    assert {part.path: part.modes for part in later.parts} == {"walker[1]": ["Tired"], "walker[2]": ["Tired"]}
    assert not later.values and not later.arrays


def test_a_role_gets_only_the_rows_that_it_sees(server: isqs.Server, crowd: isqs.Session) -> None:
    guard = server.join(crowd.id, role="guard")
    np.testing.assert_array_equal(guard.array("Walker.position"), [[0, 100, 0], [0, 2, 0]])
    with pytest.raises(isqs.Error, match="Walker.secret"):
        guard.array("Walker.secret")


@pytest.mark.parametrize(
    "name, reason",
    [
        ("Walker", "UNKNOWN_NAME"),
        ("Walker.Fresh", "UNKNOWN_NAME"),
        ("walker.position", "UNKNOWN_NAME"),
        ("Walker.name", "INVALID_ARGUMENT"),
    ],
)
def test_an_array_needs_a_type_and_a_number(crowd: isqs.Session, name: str, reason: str) -> None:
    with pytest.raises(isqs.Error, match=name) as refusal:
        crowd.array(name)
    assert refusal.value.reason == reason


def test_a_brief_description_loses_nothing(crowd: isqs.Session) -> None:
    request = v1.DescribeRequest(session_id=crowd.id, brief=True)
    brief = crowd.client.connection.call("Describe", request, v1.Description)
    assert [part.path for part in brief.parts if not part.like] == ["", "runner", "walker[1]"]
    parts = {part.path: part for part in brief.parts}
    for part in (part for part in brief.parts if part.like):
        part.doc = parts[part.like].doc
        part.variables.extend(parts[part.like].variables)
        for variable in part.variables:
            variable.path = part.path + variable.path.removeprefix(part.like)
        part.like = ""
    assert brief == crowd.describe()


def test_one_figure_stands_for_a_crowd(crowd: isqs.Session) -> None:
    request = v1.GetSchematicRequest(session_id=crowd.id)
    schematic = crowd.client.connection.call("GetSchematic", request, v1.Schematic)
    assert [figure.caption for figure in schematic.figures] == ["runner", "40 × Walker"]
    assert [list(form.parts) for form in schematic.scene.forms] == [PATHS]
