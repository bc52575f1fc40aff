// Orders, English and taught actions, as clients have them.

#include <algorithm>

#include "fixture.hpp"

namespace isqs::test {
namespace {

constexpr const char* kShed = R"(
part Fitter { resource hands }
part Tap { input open = true }

action shut(tap: Tap) {
  says "close {tap}"
  agent Fitter
  purpose not tap.open
  uses actor.hands
  wait 2 s
  tap.open := false
}

scenario Shed {
  ann: Fitter
  hot: Tap
  cold: Tap
  role foreman { does shut, order; sees inputs }
}
)";

struct Shed : Fixture {
  static v1::Action instruct(client::Session& speaker, const std::string& text) {
    v1::ActRequest request;
    request.set_instruction(text);
    return speaker.act(request).action();
  }

  client::Session session = isqs.create(from_text(kShed, "shed.isq"));
};

TEST_CASE_FIXTURE(Shed, "an order in English is questioned, queued, and done after its giver has gone") {
  client::Session foreman = isqs.join(session.id(), {.name = "fay", .role = "foreman"});
  CHECK(refusal([&] { instruct(foreman, "close the tap"); }) == "UNCLEAR");
  CHECK(instruct(foreman, "the hot one").statements() == "order ann { shut(hot) }");
  instruct(foreman, "then close the cold tap");

  v1::AdvanceRequest look;
  look.set_duration(0.5);
  const v1::Frame frame = foreman.advance(look).frame();
  std::vector<bool> waiting;
  for (const v1::Action& action : frame.actions()) {
    if (action.has_order()) waiting.push_back(action.order().waiting());
  }
  CHECK(waiting == std::vector{false, true});

  instruct(foreman, "close the hot tap");
  const v1::Frame later = foreman.advance(look).frame();
  const v1::Action last = std::ranges::max(later.actions(), {}, &v1::Action::id);
  CHECK(foreman.cancel(last).state() == v1::Action::CANCELLED);

  foreman.leave();
  session.advance(2);
  CHECK(session.holds("not hot.open and cold.open"));
  session.advance(2);
  CHECK(session.holds("not cold.open"));
  session.leave();
  check_replay(session.id());
}

TEST_CASE_FIXTURE(Shed, "a client extends the vocabulary, which tells each action's clauses") {
  session.execute(R"(action shut_all() { says "shut down"; shut(hot); shut(cold) })");
  const v1::Description description = session.describe();
  REQUIRE(description.actions_size() == 2);
  CHECK(description.actions(0).agent() == "Fitter");
  CHECK(description.actions(0).purpose() == "not tap.open");
  CHECK(description.actions(1).taught());
  CHECK(description.actions(1).sub_actions(0) == "shut");
  instruct(session, "shut down");
  session.advance(5);
  CHECK(session.holds("not hot.open and not cold.open"));
  session.leave();
  check_replay(session.id());
}

}  // namespace
}  // namespace isqs::test
