#pragma once

#include <doctest/doctest.h>

#include <functional>
#include <isqs/client.hpp>
#include <string>
#include <vector>

#include "process.hpp"

namespace isqs::test {

/// A little of everything, each with a closed form.
inline constexpr const char* kLab = R"(
connector Pin { potential v: V; flow i: A }
connector Flange { potential x: m; flow f: N }
enum Manner { slowly, quickly }

/// The level rises by inflow / area.
part Basin {
  label "basin"
  parameter area = 2 m^2
  input inflow = 0 L/s in 0..1000 L/s
  var level = 1 m landmarks { full = 3 m }

  area * der(level) = inflow
}

part Source {
  parameter voltage = 5 V
  port out: Pin
  out.v = voltage
}

part Load {
  parameter resistance = 10 ohm
  port pin: Pin
  pin.v = resistance * pin.i
}

part Anchor {
  port end: Flange
  end.x = 0
}

part Fuse {
  input rating = 1000 s
  mode Whole { invariant time <= rating }
}

scenario Lab {
  basin: Basin
  low: Source
  high: Source(voltage = 12 V)
  load: Load
  anchor: Anchor
  fuse: Fuse
  connect low.out, load.pin

  input lamp = false
  input note = ""
  input manner: Manner = slowly
  input aim: m[2] = [0, 0]
  input pressure: bar = 1 bar
  input ticking = false
  discrete pushes = 0
  var swing = 0 m
  var pace = 1 m/s

  der(swing) = pace
  der(pace) = -swing / (1 s)^2
  if ticking { every 1 ms { emit tick } }

  goal filled: basin.level >= 3 m

  /// Pours for a while.
  action pour(into: Basin, span: s = 2 s in 0..60 s): m {
    says "pour into {into}"
    let stop = time + span
    hold into.inflow = 100 L/s until time >= stop
    return into.level
  }
  action descend() { descend() }

  script {
    wait 1 s
    emit shown
  }
}
)";

inline v1::CreateSessionRequest from_text(const std::string& text, const std::string& name = "lab.isq") {
  v1::CreateSessionRequest request;
  request.mutable_source()->mutable_main()->set_name(name);
  request.mutable_source()->mutable_main()->set_content(text);
  return request;
}

struct Fixture {
  client::Session lab(const client::JoinOptions& options = {}) const { return isqs.create(from_text(kLab), options); }

  void check_replay(const std::string& session) const {
    const Process::Outcome replay = server.on_database({"replay", session});
    INFO(replay.output);
    CHECK(replay.status == 0);
    CHECK(replay.output.starts_with(session + " matches"));
  }

  TestServer server;
  client::Client isqs{server.address()};
};

/// The reason for which a call is refused.
inline std::string refusal(const std::function<void()>& call) {
  try {
    call();
  } catch (const client::Error& error) {
    return error.reason().empty() ? error.what() : error.reason();
  }
  return "not refused";
}

inline bool contains(const std::string& text, const std::string& part) { return text.find(part) != std::string::npos; }

template <class Events>
std::vector<v1::Event> matching(const Events& events, const std::string& kind, const std::string& name) {
  std::vector<v1::Event> found;
  for (const v1::Event& event : events) {
    if (event.kind() == kind && event.name() == name) found.push_back(event);
  }
  return found;
}

inline doctest::Approx near(double value, double relative = 1e-5) {
  return doctest::Approx(value).epsilon(relative).scale(0);
}

}  // namespace isqs::test
