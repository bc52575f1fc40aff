#include "cli/remote_shell.hpp"

#include <filesystem>
#include <isqs/client.hpp>

#include "cli/remote_calls.hpp"
#include "formats/bundle.hpp"
#include "formats/model.hpp"
#include "formats/text_file.hpp"
#include "language/role.hpp"

namespace isqs {
namespace {

using namespace std::chrono_literals;

constexpr int kDeadlineExceeded = 4;
/// Between calls to `keep_waiting`.
constexpr auto kWaitSlice = 80ms;
/// In simulated seconds. The server stores all the time that passes, so a wait that never ends would fill its disk.
constexpr double kLongestWait = 100 * 24 * 60 * 60;

Event event_of(const v1::Event& message) {
  Event event = {.time = message.time(),
                 .kind = named(message.kind(), kind_name, kLastEventKind).value_or(EventKind::kEmit),
                 .name = message.name(),
                 .subject = message.subject(),
                 .hazard = message.hazard(),
                 .action = message.action_id(),
                 .detail = message.detail(),
                 .points = message.points()};
  for (const auto& jump : message.jumps()) event.jumps.push_back({jump.variable(), jump.before(), jump.after()});
  return event;
}

class RemoteShell final : public ShellBackend {
 public:
  RemoteShell(std::string address, client::Session session, bool from_start)
      : address_(std::move(address)), session_(std::move(session)) {
    if (from_start) last_event_ = 0;
    scenario_ = session_.info().scenario();
    look();
  }

  /// What `start` began goes on, as the session does.
  ~RemoteShell() override {
    static_cast<void>(attempt<void>([&] {
      session_.leave(true);
      return Result<void>{};
    }));
  }

  std::string title() override { return "session " + session_.id() + " (" + scenario_ + ") at " + address_; }
  double time() override { return time_; }

  ShellNames names() override {
    ShellNames names;
    const auto description = describe();
    if (!description) return names;
    for (const v1::Part& part : description->parts()) {
      if (!part.path().empty()) names.paths.push_back(part.path());
      for (const v1::Part::Port& port : part.ports()) names.paths.push_back(port.path());
      for (const v1::Variable& variable : part.variables()) names.paths.push_back(variable.path());
    }
    for (const v1::ActionDefinition& action : description->actions()) names.actions.push_back(action.name());
    return names;
  }

  Result<v1::Description> describe() override {
    return attempt<v1::Description>([&] { return session_.describe(); });
  }

  Result<v1::Frame> frame(const v1::Selection& selection) override {
    v1::AdvanceRequest request;
    request.set_duration(0);
    *request.mutable_selection() = selection;
    return attempt<v1::Frame>([&] { return session_.advance(request).frame(); });
  }

  Result<std::string> evaluate(const SourceFile& expression) override {
    return attempt<std::string>([&] { return session_.sense(expression.text).shown(); });
  }

  Result<std::string> ask(const std::string& question, const std::stop_token& stop) override {
    return attempt<std::string>([&] { return session_.ask(question, stop).text(); });
  }

  Result<std::string> execute(const SourceFile& statements, const std::function<bool()>& keep_waiting) override {
    const auto started = attempt<v1::Action>([&] { return session_.execute(statements.text); });
    if (!started) return started.error();
    return see_through(*started, keep_waiting);
  }

  Result<std::string> instruct(const std::string& instruction,
                               const std::function<void(const std::string&)>& understood,
                               const std::function<bool()>& keep_waiting) override {
    const auto started = attempt<v1::Action>([&] { return session_.instruct(instruction); });
    if (!started) return started.error();
    understood(started->statements());
    return see_through(*started, keep_waiting);
  }

  std::vector<Event> take_events() override {
    static_cast<void>(try_to_look());
    return std::exchange(events_, {});
  }

  Result<void> set_speed(double speed) override {
    return attempt<void>([&] {
      speed > 0 ? session_.run_in_real_time(speed) : session_.pause();
      return Result<void>{};
    });
  }

  Result<void> idle() override {
    Result<void> trouble = try_to_look();
    if (trouble && stopped_) trouble = *stopped_;
    return std::exchange(in_trouble_, !trouble) ? Result<void>{} : trouble;
  }

 private:
  Result<std::string> see_through(const v1::Action& started, const std::function<bool()>& keep_waiting) {
    if (started.state() == v1::Action::RUNNING) {
      if (auto waited = attempt<void>([&] { return wait_for(started, keep_waiting); }); !waited) {
        static_cast<void>(attempt<v1::Action>([&] { return session_.cancel(started); }));
        return waited.error();
      }
    }
    const auto ended = attempt<v1::Action>([&] { return session_.action(started.id()); });
    if (!ended) return ended.error();
    if (ended->state() == v1::Action::FAILED) return from_message(ended->error().reason(), ended->error().message());
    return ended->shown();
  }

  Result<void> wait_for(const v1::Action& action, const std::function<bool()>& keep_waiting) {
    v1::AdvanceRequest request;
    request.set_time(action.started() + kLongestWait);
    request.set_until_action_id(action.id());
    request.mutable_selection()->set_events_only(true);
    while (keep_waiting()) {
      try {
        const v1::AdvanceResponse::Outcome outcome = session_.advance(request, kWaitSlice).outcome();
        if (outcome == v1::AdvanceResponse::ACTION_ENDED) return {};
        if (outcome == v1::AdvanceResponse::FINISHED) continue;
        return Error{Reason::kTimedOut, "this has waited for 100 simulated days, which is the limit on a server"};
      } catch (const client::Error& error) {
        if (error.code() != kDeadlineExceeded) throw;
      }
    }
    return Error{Reason::kCancelled, "cancelled"};
  }

  Result<void> try_to_look() {
    return attempt<void>([&] {
      look();
      return Result<void>{};
    });
  }

  /// An advance of no length gives what is new, and needs no second thread as a watch would.
  void look() {
    v1::AdvanceRequest request;
    request.set_duration(0);
    request.set_after_frame(last_frame_);
    request.mutable_selection()->set_events_only(true);
    const v1::Frame frame = session_.advance(request).frame();
    last_frame_ = frame.number();
    time_ = frame.time();
    stopped_.reset();
    if (frame.has_stopped()) stopped_ = Error{Reason::kWorldStopped, frame.stopped().message()};
    for (const v1::Event& event : frame.events()) events_.push_back(event_of(event));

    const std::optional<std::int64_t> seen = std::exchange(last_event_, frame.last_event_sequence());
    if (!frame.full() || !seen) return;
    for (const v1::Event& event : session_.events(*seen)) {
      if (event.sequence() <= frame.last_event_sequence()) events_.push_back(event_of(event));
    }
  }

  std::string address_;
  client::Session session_;
  std::string scenario_;
  double time_ = 0;
  std::uint64_t last_frame_ = 0;
  std::optional<std::int64_t> last_event_;
  std::vector<Event> events_;
  std::optional<Error> stopped_;
  bool in_trouble_ = false;
};

void attach(const SourceFile& file, v1::SourceFile* message) {
  message->set_name(file.name);
  message->set_content(file.text);
}

Result<v1::CreateSessionRequest> request_for(const WorldOptions& world) {
  v1::CreateSessionRequest request;
  for (const auto& [name, value] : world.settings) (*request.mutable_settings())[name] = value;
  request.set_tolerance(world.tolerance);
  request.set_seed(world.seed);

  std::error_code ignored;
  const bool file = std::filesystem::is_regular_file(world.model, ignored);
  if (!file && world.model.find_first_of("./") == std::string::npos) {
    request.set_scenario(world.model);
    return request;
  }
  // Loading it here finds what it imports.
  const Result<Model> model = load_model(world.model);
  if (!model) return model.error();
  const Result<SourceFile> main = read_text_file(world.model);
  if (!main) return main.error();
  attach(*main, request.mutable_source()->mutable_main());
  for (const ImportedSource& imported : model->sources.imports) {
    if (imported.file.name.starts_with(kBundledDomainFolder)) continue;
    attach(imported.file, request.mutable_source()->add_imports());
  }
  return request;
}

}  // namespace

Result<std::unique_ptr<ShellBackend>> open_remote_shell(const Remote& remote, std::string session, WorldOptions world) {
  return attempt<std::unique_ptr<ShellBackend>>([&]() -> Result<std::unique_ptr<ShellBackend>> {
    const client::Client server = client_of(remote);
    if (session.empty() && world.model.empty()) session = server.invited_to();
    if (session.empty() && world.model.empty()) {
      return Error{.message = "--server needs a MODEL for a new session, or --session ID or a join token to join one"};
    }
    if (world.role.empty()) {
      world.role = server.invited_to().empty() ? std::string(kInstructor) : server.access().join_token().role();
    }
    const auto request = session.empty() ? request_for(world) : v1::CreateSessionRequest{};
    if (!request) return request.error();
    const client::JoinOptions options = {
        .name = world.body.empty() ? world.role : world.body, .role = world.role, .body = world.body};
    client::Session joined = session.empty() ? server.create(*request, options) : server.join(session, options);
    return {std::make_unique<RemoteShell>(remote.address, std::move(joined), session.empty())};
  });
}

}  // namespace isqs
