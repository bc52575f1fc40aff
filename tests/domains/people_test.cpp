#include <doctest/doctest.h>
#include <fmt/core.h>

#include <cmath>
#include <random>
#include <string>

#include "rig.hpp"

namespace isqs {
namespace {

constexpr double kDegree = kPi / 180;
constexpr double kHeight = 1.75;
constexpr double kWalking = 1.3;

/// With its berth, it covers x from 2.25 m to 3.75 m and y from -1.25 m to 3.25 m.
const std::string kWall = "wall: Obstacle(place = [3 m, 1 m, 0], size = [1 m, 4 m, 2.5 m])\n";
const std::string kYard = "ann: Person\ngate: Mark(place = [6 m, 0, 0])\n";

/// Keeps the distance that Ann has walked, and the nearest that she has come to any obstacle.
const std::string kSurvey = R"(
  discrete last: m[3] = ann.place
  discrete walked = 0 m
  discrete nearest = 9 m
  on done stride_to { walked := walked + norm(ann.position - last); last := ann.position }
  every 20 ms { nearest := min(nearest, min(clearance(o, ann.position) for o in Obstacle if o.solid)) }
)";

TEST_CASE("people: the joints are where their angles put them") {
  Rig rig{"people", "ann: Person(place = [1 m, 2 m, 0], heading = 90 deg)"};
  rig.expect("ann.head[3]", 0.936 * kHeight);
  rig.expect("ann.left_leg.ankle[3]", 0.039 * kHeight);
  rig.expect("ann.right_arm.hand[1]", 1 + 0.129 * kHeight);
  rig.expect("ann.right_arm.hand[3]", (0.818 - 0.386) * kHeight);

  rig.run("move_limb(ann.right_arm, [0, 90 deg, 90 deg], 1 s, 0); wait 1 s");
  rig.expect("ann.right_arm.elbow[2]", 2 + 0.186 * kHeight);
  rig.expect("ann.right_arm.hand[2]", 2 + 0.186 * kHeight);
  rig.expect("ann.right_arm.hand[3]", (0.818 + 0.2) * kHeight);

  rig.run("move_limb(ann.right_arm, [0, 0, -40 deg], 1 s, 0); wait 1 s");
  rig.expect("ann.right_arm.elbow_angle", 0);

  rig.run("as ann { crouch() }");
  rig.expect("ann.pelvis[3]", (0.039 + 0.491 * std::cos(75 * kDegree)) * kHeight);
  rig.expect("ann.right_leg.ankle[3]", 0.039 * kHeight);
}

TEST_CASE("people: a walk takes its length over the speed, with a foot on the floor") {
  Rig rig{"people", kYard + R"(
    discrete highest = 0 m
    discrete widest = 0 m
    every 10 ms {
      highest := max(highest, min(ann.left_leg.ankle[3], ann.right_leg.ankle[3]))
      widest := max(widest, ann.left_leg.ankle[1] - ann.right_leg.ankle[1])
    })"};
  rig.run("as ann { walk_to(gate) }");
  rig.expect("time", 6 / kWalking);
  rig.holds("ann.position == gate.position and not ann.walking");
  rig.expect("highest", 0.039 * kHeight);
  rig.holds("widest > 0.5 m and widest < 0.9 m");
}

TEST_CASE("people: a walk goes the shorter way round a wall") {
  Rig rig{"people", kYard + kWall + kSurvey};
  rig.run("as ann { walk_to(gate) }");
  const double length = 2 * std::hypot(2.25, 1.25) + 1.5;
  rig.expect("walked", length);
  rig.expect("time", length / kWalking);
  rig.expect("nearest", 0.25);
}

TEST_CASE("people: a walk leaves a dead end by its mouth") {
  Rig rig{"people", kYard + kSurvey + R"(
    back: Obstacle(place = [2 m, 0, 0], size = [0.5 m, 3 m, 2 m])
    left: Obstacle(place = [0, 1.25 m, 0], size = [4.5 m, 0.5 m, 2 m])
    right: Obstacle(place = [-1 m, -1.25 m, 0], size = [6.5 m, 0.5 m, 2 m]))"};
  rig.run("as ann { walk_to(gate) }");
  rig.expect("walked", std::hypot(2.5, 0.75) + 1 + 5 + std::hypot(3.5, 1.75));
  rig.expect("nearest", 0.25);
}

TEST_CASE("people: a slalom of many corners is walked taut") {
  Rig rig{"people", "ann: Person\n" + kSurvey + R"(
    for i in 1..6 { o[i]: Obstacle(place = [i * 2 m, (-1)^i * 49.75 m, 0], size = [0.5 m, 100 m, 2 m]) })"};
  rig.run("as ann { walk_to_point(14 m, 0) }");
  rig.expect("walked", 2 * std::hypot(1.5, 0.5) + 6 + 5 * std::sqrt(2));
}

TEST_CASE("people: a route is as long there as back, and keeps its berth, among random obstacles") {
  for (unsigned seed = 0; seed < 8; ++seed) {
    std::mt19937 random(seed);
    const auto between = [&](double low, double high) { return low + (high - low) * (random() % 1000) / 1000; };
    std::string body = "ann: Person\n" + kSurvey;
    for (int i = 0; i < 9; ++i) {
      body += fmt::format("o[{}]: Obstacle(place = [{} m, {} m, 0], size = [{} m, {} m, 1 m])\n", i, between(2, 10),
                          between(-3, 3), between(0.2, 2), between(0.2, 3));
    }
    INFO(body);
    Rig rig{"people", body};
    rig.run("as ann { walk_to_point(12 m, 0) }");
    const double there = rig["walked"];
    rig.run("as ann { walk_to_point(0, 0) }");
    rig.expect("walked", 2 * there);
    rig.holds("nearest > 0.248 m");
  }
}

TEST_CASE("people: a walk needs a way, and finds another when a door shuts") {
  Rig rig{"people", kYard + kSurvey + R"(
    north: Obstacle(place = [6 m, 2 m, 0], size = [4 m, 0.2 m, 2 m])
    south: Obstacle(place = [6 m, -2 m, 0], size = [4 m, 0.2 m, 2 m])
    front: Obstacle(place = [4 m, 0, 0], size = [0.2 m, 4 m, 2 m])
    back: Obstacle(place = [8 m, 0, 0], size = [0.2 m, 4 m, 2 m]))"};
  rig.refuses("as ann { walk_to(gate) }", "there is no way there");
  rig.refuses("as ann { walk_to_point(4 m, 0) }", "there is no room");
  rig.expect("time", 0);

  rig.run("front.solid := false");
  SUBCASE("there is another door") {
    rig.run("back.solid := false; together { as ann { walk_to(gate) }; { wait 1 s; front.solid := true } }");
    rig.expect("walked", 1.3 + std::hypot(3.75 - 1.3, 2.35) + 4.5 + 0.7 + std::hypot(2.25, 1.65));
    rig.holds("ann.position == gate.position and nearest > 0.248 m");
  }
  SUBCASE("there is none") {
    rig.refuses("together { as ann { walk_to(gate) }; { wait 1 s; front.solid := true } }", "there is no way there");
    rig.expect("ann.position[1]", 1.3);
    rig.holds("not ann.walking");
  }
}

TEST_CASE("people: two who go to one thing stand apart, and one follows what moves") {
  Rig rig{"people", "ann: Person; bob: Person(place = [-1 m, 0, 0]); post: Thing(place = [5 m, 0, 1 m])"};
  rig.run("together { as ann { walk_to(post) }; as bob { walk_to(post) } }");
  rig.expect("ann.position[1]", 5 - 0.05 - 0.5);
  rig.holds("within_reach(ann, post) and within_reach(bob, post) and norm(ann.position - bob.position) > 0.499 m");
  rig.run("together { as bob { walk_to_point(5 m, 9 m) }; as ann { wait 2 s; walk_to(bob) } }");
  rig.expect("gap(bob, ann.position)", 0.5);
}

TEST_CASE("people: a hand gets to whatever is in reach, with no more stooping than it takes") {
  for (const double height : {1.5, 1.75, 2.0}) {
    for (const double share : {0.03, 0.2, 0.4, 0.6, 0.8, 0.95}) {
      INFO(height, " m tall, at ", share);
      Rig rig{"people", fmt::format("ann: Person(height = {} m); knob: Thing(place = [2 m, 3 m, {} m], size = 0)",
                                    height, share * height)};
      rig.holds("not within_reach(ann, knob)");
      rig.run("as ann { reach_for(knob) }");
      rig.expect("norm(ann.right_arm.hand - knob.position)", 0, 1e-9);
      rig.expect("norm(ann.right_arm.elbow - ann.right_arm.shoulder)", 0.186 * height);
      rig.expect("norm(ann.right_arm.hand - ann.right_arm.elbow)", 0.2 * height);
      if (share == 0.8) rig.expect("norm(ann.posture.angles)", 0);
      if (share < 0.3) rig.holds("ann.posture.angles[2] >= 60 deg");
    }
  }
}

TEST_CASE("people: what is too high, too far in or has no place is out of reach") {
  Rig rig{"people", R"(ann: Person
    lamp: Thing(place = [2 m, 0, 2.6 m])
    table: Obstacle(place = [0, 5 m, 0], size = [3 m, 3 m, 0.75 m])
    cup: Item(place = [0, 5 m, 0.75 m])
    plate: Item(place = [0, 4 m, 0.75 m]))"};
  rig.refuses("as ann { reach_for(lamp) }", "it is out of reach");
  rig.refuses("as ann { grasp(cup) }", "there is no room to stand by it");
  rig.refuses("as ann { reach_for(ann.left_leg) }", "it has no place");
  rig.run("as ann { grasp(plate) }");
  rig.holds("plate.held");
}

TEST_CASE("people: an item goes with the hand that holds it") {
  Rig rig{"people", kYard + R"(bob: Person(place = [0, 3 m, 0])
    box: Item(place = [2 m, 0, 0]); bag: Item(place = [2 m, 1 m, 0], mass = 15 kg)
    can: Item(place = [2 m, 2 m, 0]); drum: Item(place = [2 m, -1 m, 0], mass = 19.5 kg)
    table: Obstacle(place = [9 m, 0, 0], size = [1 m, 1 m, 0.75 m]))"};
  rig.run("as ann { carry(box, gate) }");
  rig.expect("box.centre[1]", 6 + 0.2 * kHeight, 1e-2);
  rig.expect("box.centre[3]", (0.818 - 0.186) * kHeight);
  rig.refuses("as bob { grasp(box) }", "somebody else has it");
  rig.refuses("as bob { put_down(box) }", "you are not holding it");
  rig.refuses("as ann { grasp(drum) }", "it is too heavy");
  rig.run("as ann { grasp(bag) }");
  rig.refuses("as ann { grasp(can) }", "both hands are full");

  rig.run("as ann { walk_to(gate); put_on(box, table); walk_to(gate); turn_to(table); put_down(bag) }");
  rig.holds("norm(box.position - [8.65 m, 0, 0.75 m]) < 1 um and not ann.carrying");
  rig.holds("norm(bag.position - [6.55 m, 0, 0]) < 1 um");
}

TEST_CASE("people: skills go on at once unless they need the same resource") {
  Rig rig{"people", kYard + "tree: Thing(place = [6 m, 4 m, 1.5 m])"};
  SUBCASE("legs, hands and gaze") {
    rig.run("as ann { together { walk_to(gate); wave(); look_at(tree, 4 s) } }");
    rig.expect("time", 6 / kWalking);
  }
  SUBCASE("legs twice") {
    rig.run("as ann { together { walk_to(gate); turn_by(90 deg) } }");
    rig.expect("time", 6 / kWalking + 0.5);
    rig.expect("ann.heading", 90 * kDegree);
  }
  SUBCASE("a walk that is cancelled stops where it is") {
    rig.run("as ann { race { walk_to(gate); wait 2 s } }; wait 1 s");
    rig.expect("ann.position[1]", 2 * kWalking);
    rig.expect("ann.left_leg.hip_angle", 0, 1e-9);
    rig.holds("not ann.legs and not ann.walking");
  }
}

TEST_CASE("people: sitting and standing") {
  Rig rig{"people", kYard + "bob: Person(place = [0, 2 m, 0]); chair: Seat(place = [2 m, 0, 0], heading = 90 deg)"};
  rig.run("as ann { sit_on(chair) }");
  rig.expect("ann.pelvis[3]", (0.039 + 0.246) * kHeight);
  rig.expect("ann.left_leg.knee[2]", 0.245 * kHeight);
  rig.refuses("as bob { sit_on(chair) }", "somebody else is there");
  rig.run("as ann { walk_to(gate) }");
  rig.expect("ann.pelvis[3]", 0.53 * kHeight);
}

TEST_CASE("people: sight has a range and a field, and obstacles block it") {
  Rig rig{"people", R"(ann: Person(sight_range = 10 m)
    lamp: Thing(place = [5 m, 0, 0.936 * 1.75 m], size = 0)
    fence: Obstacle(place = [1 m, 0, 0], size = [0.1 m, 1 m, 3 m], opaque = false)
    hedge: Obstacle(place = [2 m, 0, 0], size = [0.1 m, 1 m, 1.4 m]))"};
  rig.holds("in_view(ann, lamp)");
  SUBCASE("range") {
    rig.run("race { ramp lamp.place[1] to 15 m over 10 s; wait until not in_view(ann, lamp) }");
    rig.expect("time", 5);
  }
  SUBCASE("field") {
    rig.run("race { as ann { turn_by(180 deg) }; wait until not in_view(ann, lamp) }");
    rig.expect("ann.heading", 70 * kDegree);
  }
  SUBCASE("obstacle") {
    rig.run("race { ramp lamp.place[3] to 0 over 10 s; wait until not in_view(ann, lamp) }");
    const double eyes = 0.936 * kHeight;
    rig.expect("lamp.position[3]", eyes - (eyes - 1.4) * 5 / 2.05);
    rig.refuses("as ann { crouch(); look_at(lamp) }", "it is out of sight");
  }
  SUBCASE("looking behind turns the body") {
    rig.run("lamp.place[1] := -5 m; as ann { look_at(lamp) }");
    rig.expect("cos(ann.heading)", -1);
  }
}

TEST_CASE("people: attention goes from the task to what happens, and back") {
  Rig rig{"people", R"(ann: Person; far: Person(place = [0, -20 m, 0])
    knob: Thing(place = [0.55 m, 0, 1.3 m]); bell: Thing(place = [3 m, 3 m, 1.6 m]))"};
  rig.run("as ann { turn_to(knob) }; wait 1 s; bell.conspicuous := true; wait 0.5 s");
  rig.holds("ann is Distracted and ann.focus == bell and far is Attentive");
  rig.expect("ann.neck_angles[1]", 45 * kDegree);

  // The reach waits for the rest of the glance.
  rig.run("as ann { reach_for(knob) }");
  rig.expect("time", 2 + 0.8);
  rig.holds("ann is Attentive and ann.focus == knob");
  rig.expect("ann.neck_angles[1]", 0, 1e-9);
}

TEST_CASE("people: manner changes speed") {
  for (const auto& [manner, pace] : {std::pair{"slowly", 0.5}, {"quickly", 2.0}, {"carefully", std::sqrt(0.5)}}) {
    Rig rig{"people", kYard};
    rig.run(fmt::format("as ann {{ walk_to(gate, {}) }}", manner));
    rig.expect("time", 6 / kWalking / pace);
  }
  Rig hasty{"people", kYard};
  hasty.run("ann.temperament[3] := 1; as ann { walk_to(gate, slowly) }");
  hasty.expect("time", 6 / kWalking);
}

TEST_CASE("people: effort changes shape, and not where a movement ends") {
  Rig rig{"people", "ann: Person"};
  const auto sample = [&](const char* effort, double share) {
    rig.run("move_limb(ann.left_arm, 0, 1 s, 0); wait 1 s");
    rig.run(fmt::format("move_limb(ann.left_arm, [0, 100 deg, 0], 1 s, {}); wait {} s", effort, share));
  };
  const auto minimum_jerk = [](double s) { return s * s * s * (10 - 15 * s + 6 * s * s); };
  sample("[1, 0, 0, 0]", 0.5);
  rig.expect("ann.left_arm.azimuth", 0);
  rig.expect("ann.left_arm.elevation", 50 * kDegree);
  sample("[-1, 0, 0, 0]", 0.5);
  rig.expect("ann.left_arm.azimuth", 40 * kDegree);
  sample("[0, 1, 0, 0]", 0.5);
  rig.expect("ann.left_arm.elevation", minimum_jerk(0.35) * 100 * kDegree);
  sample("[0, -1, 0, 0]", 0.5);
  rig.expect("ann.left_arm.elevation", minimum_jerk(0.65) * 100 * kDegree);
  sample("[0, 0, 0, 1]", 0.85);
  rig.holds("ann.left_arm.elevation < 100 deg");
  sample("[0, 0, 0, -1]", 0.85);
  rig.holds("ann.left_arm.elevation > 105 deg");
  sample("[-1, 1, 0, -1]", 1);
  rig.expect("norm(ann.left_arm.angles - [0, 100 deg, 0])", 0, 1e-9);
}

const std::string kPlant = R"(ann: Fitter
  source: Reservoir(pressure = 3 bar); inlet: LockableValve; gauge: Gauge; spare: Valve
  connect source.a, inlet.a, gauge.a
  handwheel: ValveSite(valve = inlet, place = [6.55 m, 0, 1.2 m])
  dial: GaugeSite(gauge = gauge, place = [6.55 m, 0, 1.5 m])
)";

TEST_CASE("crew: a valve turns only once a hand is on it") {
  Rig rig{"crew", kPlant};
  rig.run("as ann { start close_valve(inlet, slowly) }; wait until inlet.opening < 1");
  rig.expect("time", 2 * (6 / kWalking + 0.8));
  rig.run("wait 3 s");
  rig.expect("inlet.opening", 0.5);
  rig.expect("norm(ann.right_arm.hand - handwheel.centre)", 0, 1e-9);
  rig.run("as ann { put_lock_on(inlet) }");
  rig.refuses("as ann { open_valve(inlet) }", "the valve is locked");
  rig.refuses("as ann { close_valve(spare) }", "it has no place");
  rig.run("as ann { take_lock_off(inlet) }");
  rig.refuses("together { as ann { open_valve(inlet) }; { wait 2 s; inlet.opening := 0 } }", "somebody else");
}

TEST_CASE("crew: a valve that cannot be got at stays as it is") {
  Rig rig{"crew", kPlant};
  rig.run("handwheel.place[3] := 3 m");
  rig.refuses("as ann { close_valve(inlet) }", "it is out of reach");
  rig.expect("inlet.opening", 1);
}

TEST_CASE("crew: a dial is read from near by, and a handwheel from wherever it is in view") {
  Rig rig{"crew", kPlant};
  rig.run("as ann { assert handwheel.opening == 1 }");
  rig.refuses("as ann { let seen = dial.reading }", "out of sight");
  rig.run("as ann { walk_to(gauge); assert abs(dial.reading - 3 bar) < 1 Pa; turn_by(180 deg) }");
  rig.refuses("as ann { let seen = handwheel.opening }", "out of sight");
}

}  // namespace
}  // namespace isqs
