#pragma once

#include <sqlite3.h>

#include <limits>
#include <optional>
#include <tuple>

#include "cli/workspace.hpp"
#include "store/recorder.hpp"

namespace isqs::testing {

template <class T>
T must(Result<T> result) {
  REQUIRE_MESSAGE(static_cast<bool>(result), (result ? "" : result.error().message));
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

/// Runs SQL on a file through a connection of its own, as another program would.
inline void tamper(const std::string& path, const char* sql) {
  sqlite3* connection = nullptr;
  sqlite3_open(path.c_str(), &connection);
  CHECK(sqlite3_exec(connection, sql, nullptr, nullptr, nullptr) == SQLITE_OK);
  sqlite3_close(connection);
}

inline std::vector<ValueRow> rows_of(const Store& store, const std::string& id, double from = 0,
                                     double to = std::numeric_limits<double>::infinity()) {
  std::vector<ValueRow> rows;
  must(store.values(id, from, to, [&](const ValueRow& row) {
    rows.push_back(row);
    return true;
  }));
  return rows;
}

/// Its level rises at `rate`, until at 1 m a float stops it.
inline constexpr const char* kCistern = R"(
part Cistern {
  input rate = 0.4 m/s
  var level = 0 m
  sensor inflow = der(level)
  let headroom = 1 m - level
  mode Filling {
    der(level) = rate
    when level >= 1 m -> Full
  }
  mode Full { der(level) = 0 }
}
scenario House {
  cistern: Cistern
  action linger() { wait 1 h }
  script { wait 1 s; cistern.rate := random() * 1 m/s }
}
)";

/// A simulation with its recorder, driven as a server's session drives them.
class Recording {
 public:
  Recording(const Store& store, const std::string& id, const Model& model, const SessionSetup& setup = {})
      : simulation(must(Simulation::create(model.program, {setup.tolerance, setup.seed, setup.settings}))),
        recorder(must(Recorder::create(store, id, model, setup))) {
    observe();
  }
  Recording(const Store& store, const std::string& id, const SessionSetup& setup = {})
      : Recording(store, id, must(load_model_text({"house.isq", kCistern})), setup) {}
  Recording(Recording& parent, const std::string& id)
      : simulation(parent.simulation), recorder(must(parent.recorder.fork(id))) {
    observe();
  }

  ActionId act(const std::string& text) {
    const auto script = must(check_statements(simulation.program(), {"text", text}, simulation.added_parts()));
    must(recorder.journal(simulation, {.runner = "ann", .source = "text", .text = text}));
    const ActionId id = simulation.start(script, "ann");
    observe();
    return id;
  }

  void demonstrate() {
    must(recorder.journal(simulation, {.kind = JournalEntry::Kind::kDemonstration, .runner = "ann"}));
    simulation.start_demonstration("ann");
    observe();
  }

  void cancel(ActionId id) {
    must(recorder.journal(simulation, {.kind = JournalEntry::Kind::kCancel, .runner = "bob", .action = id}));
    must(simulation.cancel(id));
    observe();
  }

  void run_to(double time) {
    while (simulation.time() < time && !simulation.stopped()) {
      std::ignore = simulation.advance(recorder.approach(simulation, time));
      observe();
      if (recorder.full()) must(recorder.flush());
    }
  }

  void close() { must(recorder.close(simulation)); }

  Simulation simulation;
  Recorder recorder;

 private:
  void observe() { recorder.observe(simulation, simulation.take_events()); }
};

struct Archive : Workspace {
  std::string file = path("sessions.db");
  Store store = must(Store::open(file));
};

}  // namespace isqs::testing
