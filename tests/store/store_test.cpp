#include <algorithm>
#include <cmath>
#include <thread>

#include "store/chunk.hpp"
#include "store/recording.hpp"

namespace isqs::testing {
namespace {

using doctest::Approx;
using Strings = std::vector<std::string>;

TEST_CASE_FIXTURE(Workspace, "a file that is not ours, or is newer, is refused and left as it is") {
  write("notes.db", "my notes, which are long enough to have been a database's header, had they been one at all");
  write("byte.db", "x");
  tamper(path("other.db"), "CREATE TABLE sessions (id); INSERT INTO sessions VALUES (1)");
  must(Store::open(path("newer.db")));
  tamper(path("newer.db"), "PRAGMA user_version = 99");

  for (const std::string name : {"notes.db", "byte.db", "other.db", "newer.db"}) {
    CAPTURE(name);
    const std::string before = read(name);
    for (const auto& store : {Store::open(path(name)), Store::open_for_reading(path(name))}) {
      REQUIRE_FALSE(store);
      CHECK(store.error().reason == Reason::kStorage);
      CHECK(has(store.error().message, name == "newer.db" ? "newer isqs" : "not an isqs database"));
    }
    CHECK(read(name) == before);
  }
  CHECK_FALSE(Store::open(path("no/such/folder.db")));
}

TEST_CASE_FIXTURE(Archive, "a session comes back as it was given") {
  const std::string id = "'); DROP TABLE sessions; --";
  const SessionSetup setup{1e-8, ~std::uint64_t{0}, {{"cistern.rate", "10 cm/s"}}, {0.25, false, {"cistern.headroom"}}};
  Recording recording(store, id, setup);
  recording.run_to(0.1 + 0.2);
  recording.cancel(recording.act("linger() // \"é\", 100 %"));
  recording.close();

  const Store reader = must(Store::open_for_reading(file));
  const StoredSession session = must(reader.sessions()).at(0);
  CHECK(session.id == id);
  CHECK(session.scenario == "house");
  CHECK(session.time == 0.1 + 0.2);
  CHECK_FALSE(session.closed.empty());
  CHECK(session.setup.tolerance == setup.tolerance);
  CHECK(session.setup.seed == setup.seed);
  CHECK(session.setup.settings == setup.settings);
  CHECK(session.setup.sampling.variables == setup.sampling.variables);
  CHECK(must(reader.sources(id)).main.text == kCistern);
  CHECK(must(reader.variables(id)) == Strings{"cistern.rate", "cistern.level", "cistern.inflow", "cistern.headroom"});

  const auto journal = must(reader.journal(id));
  REQUIRE(journal.size() == 2);
  CHECK(journal[0].text == "linger() // \"é\", 100 %");
  CHECK(journal[0].time == 0.1 + 0.2);
  CHECK(journal[1].kind == JournalEntry::Kind::kCancel);
  CHECK(journal[1].runner == "bob");
  CHECK(must(reader.events(id, 0, 100)).back().kind == EventKind::kCancelled);
  CHECK(reader.session("other").error().reason == Reason::kSessionNotFound);
}

TEST_CASE_FIXTURE(Archive, "values are kept at the stated rate and on both sides of an event") {
  Recording recording(store, "a");
  recording.run_to(4);
  recording.close();

  const std::vector<double> times = {0, 1, 2, 2.5, 2.5, 3, 4};
  const auto rows = rows_of(store, "a");
  REQUIRE(rows.size() == times.size());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    CHECK(rows[row].time == Approx(times[row]));
    CHECK(rows[row].before == (row == 3));
    CHECK(rows[row].values.at(1) == Approx(std::min(0.4 * times[row], 1.0)));
    CHECK(rows[row].values.at(2) == Approx(row <= 3 ? 0.4 : 0));
  }
}

TEST_CASE_FIXTURE(Archive, "how time is cut up and how often it is flushed leave no mark") {
  const SessionSetup setup{.sampling = {.interval = 0.01}};
  Recording whole(store, "whole", setup);
  whole.run_to(30);
  whole.close();
  Recording pieces(store, "pieces", setup);
  for (int piece = 1; piece <= 240; ++piece) {
    pieces.run_to(piece / 8.0);
    must(pieces.recorder.flush());
  }
  pieces.close();

  const auto same = [](const ValueRow& a, const ValueRow& b) { return a.time == b.time && a.values == b.values; };
  CHECK(rows_of(store, "whole").size() > 3000);
  CHECK(std::ranges::equal(rows_of(store, "whole"), rows_of(store, "pieces"), same));
  CHECK(rows_of(store, "pieces", 10, 20).size() == 1001);
}

TEST_CASE_FIXTURE(Archive, "a part that is added gets columns from then on") {
  Recording recording(store, "a");
  recording.run_to(1);
  recording.act("add spare: Cistern(rate = 0.1 m/s)");
  recording.run_to(2);
  recording.close();

  CHECK(must(store.variables("a")).at(4) == "spare.level");
  const auto rows = rows_of(store, "a");
  CHECK(std::isnan(rows.front().values.at(4)));
  CHECK(rows.back().values.at(4) == Approx(0.1));
}

TEST_CASE_FIXTURE(Archive, "a statement is in the file before it runs, and a snapshot does not move") {
  Recording recording(store, "a");
  recording.act("cistern.rate := 0");
  const Store reader = must(Store::open_for_reading(file));
  {
    const auto snapshot = reader.snapshot();
    CHECK(must(reader.journal("a")).size() == 1);
    recording.act("cistern.rate := 1 m/s");
    CHECK(must(reader.journal("a")).size() == 1);
  }
  CHECK(must(reader.journal("a")).size() == 2);
}

TEST_CASE_FIXTURE(Archive, "a write that fails loses nothing") {
  Recording recording(store, "a");
  recording.run_to(3);
  tamper(file, "CREATE TRIGGER refuse BEFORE INSERT ON journal BEGIN SELECT raise(ABORT, 'no room'); END");
  const auto refused = recording.recorder.journal(recording.simulation, {.text = "emit lost"});
  REQUIRE_FALSE(refused);
  CHECK(has(refused.error().message, "no room"));
  CHECK(rows_of(store, "a").empty());

  tamper(file, "DROP TRIGGER refuse");
  recording.close();
  CHECK(rows_of(store, "a").size() == 6);
  CHECK(must(store.events("a", 0, 100)).size() == 2);
  CHECK(must(store.journal("a")).empty());
}

TEST_CASE_FIXTURE(Archive, "sessions on several threads share one store") {
  std::vector<std::thread> threads;
  for (const char* id : {"a", "b", "c", "d"}) {
    threads.emplace_back([this, id] {
      Recording recording(store, id);
      for (int second = 1; second <= 25; ++second) {
        recording.act("emit tick");
        recording.run_to(second);
      }
      recording.close();
    });
  }
  for (std::thread& thread : threads) thread.join();
  for (const char* id : {"a", "b", "c", "d"}) {
    CHECK(must(store.journal(id)).size() == 25);
    CHECK(std::ranges::count(must(store.events(id, 0, 1000)), "tick", &Event::name) == 25);
  }
}

TEST_CASE_FIXTURE(Archive, "a used id and a senseless interval are refused") {
  const Model model = must(load_model_text({"house.isq", kCistern}));
  must(Recorder::create(store, "a", model, {}));
  CHECK(Recorder::create(store, "a", model, {}).error().reason == Reason::kNameTaken);
  for (const double interval : {0.0, -1.0, std::nan("")}) {
    CHECK(Recorder::create(store, "b", model, {.sampling = {interval}}).error().reason == Reason::kInvalidArgument);
  }
  CHECK(must(store.sessions()).size() == 1);
}

TEST_CASE("a chunk keeps every bit, is small for steady values, and shows damage") {
  std::vector<ValueRow> rows;
  rows.reserve(256);
  for (int row = 0; row < 256; ++row) rows.push_back({row * 0.1, row / 100, row == 7, std::vector(50, 101325.1)});
  rows[9].values[3] = 5e-324;
  const auto bytes = encode_chunk(rows, 50);
  CHECK(bytes.size() < sizeof(double) * 256 * 50 / 20);

  std::string data(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  const auto fields = [](const ValueRow& row) { return std::tie(row.time, row.journal, row.before, row.values); };
  CHECK(std::ranges::equal(decode_chunk(data, 256, 50).value(), rows, {}, fields, fields));
  CHECK_FALSE(decode_chunk(data, 255, 50));
  data[data.size() / 2] ^= 1;
  CHECK_FALSE(decode_chunk(data, 256, 50));
}

}  // namespace
}  // namespace isqs::testing
