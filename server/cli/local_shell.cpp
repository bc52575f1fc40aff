#include "cli/local_shell.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <thread>
#include <tuple>

#include "cli/lookout.hpp"
#include "cli/make_world.hpp"
#include "cognition/answer.hpp"
#include "english/understand.hpp"
#include "formats/bundle.hpp"
#include "session/all_cores.hpp"
#include "session/frame_log.hpp"
#include "session/inspection.hpp"
#include "session/verify_messages.hpp"

namespace isqs {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

Result<Model> load_workbench() {
  std::string text;
  for (const BundledFile& domain : bundled_domains()) text += fmt::format("import {}\n", domain.name);
  return load_model_text({"workbench.isq", text + "scenario Workbench { }\n"});
}

class LocalShell final : public ShellBackend {
 public:
  LocalShell(std::string title, const Role* role, Simulation simulation)
      : title_(std::move(title)), role_(role), simulation_(std::move(simulation)) {
    if (const auto first = simulation_.action(1); first && first->name.empty()) setup_ = first->id;
  }

  std::string title() override { return title_; }
  double time() override { return simulation_.time(); }

  ShellNames names() override {
    ShellNames names;
    for (const PartInfo& part : parts_seen_by(role_, simulation_)) {
      if (!part.path.empty()) names.paths.push_back(part.path);
      for (const PortInfo& port : part.ports) names.paths.push_back(port.path);
      for (const VariableInfo& variable : part.variables) names.paths.push_back(variable.path);
    }
    for (const Action* action : vocabulary_of(role_, simulation_)) names.actions.push_back(action->name);
    return names;
  }

  Result<v1::Description> describe() override { return isqs::describe(simulation_, role_); }

  Result<v1::Frame> frame(const v1::Selection& selection) override {
    FrameLog log(role_, simulation_.program());
    log.observe(simulation_, {}, {}, true);
    if (auto known = log.check(simulation_, selection); !known) return known.error();
    return log.frame(simulation_, selection, 0);
  }

  Result<std::string> evaluate(const SourceFile& expression) override {
    const auto checked = check_expression(simulation_.program(), expression, simulation_.added_parts(), role_);
    if (!checked) return checked.error();
    const auto reading = simulation_.read(**checked, simulation_.time());
    if (!reading) return as_seen_by(role_, reading.error());
    return format_reading(*reading, (*checked)->expression->type);
  }

  Result<std::string> ask(const std::string& question, const std::stop_token& stop) override {
    const Result<Question> admitted = admit_question(simulation_, question, role_);
    if (!admitted) return admitted.error();
    const auto answered =
        answer_to(simulation_, *admitted, {role_, [stop] { return stop.stop_requested(); }, on_all_cores});
    if (!answered) return answered.error();
    return answered->text();
  }

  Result<std::string> execute(const SourceFile& statements, const std::function<bool()>& keep_waiting) override {
    const auto script = simulation_.check(statements, role_);
    if (!script) return script.error();
    const ActionId id = simulation_.start(*script, runner_of(role_));
    if (auto waited = wait_for(id, keep_waiting); !waited) {
      std::ignore = simulation_.cancel(id);
      return waited.error();
    }

    const auto info = simulation_.action(id);
    // A ramp or hold that another statement overrides is cancelled, and that is no failure.
    if (!info || info->state == ActionState::kCancelled) return std::string();
    if (info->state == ActionState::kFailed) return as_seen_by(role_, info->error);
    const Block& block = (*script)->statements;
    const bool returns = !block.empty() && block.back().kind == Statement::Kind::kCall && block.back().action->returns;
    return returns ? format_reading(info->value, block.back().action->result) : std::string();
  }

  Result<std::string> instruct(const std::string& instruction,
                               const std::function<void(const std::string&)>& understood,
                               const std::function<bool()>& keep_waiting) override {
    auto statements = english::understand(instruction, simulation_, role_, discourse_);
    if (!statements) return statements;
    understood(*statements);
    return execute({"instruction", *statements}, keep_waiting);
  }

  std::vector<Event> take_events() override {
    std::vector<Event> events = as_seen_by(role_, simulation_, simulation_.take_events());
    if (const auto setup = simulation_.action(setup_); setup && setup->state == ActionState::kFailed) {
      events.push_back({.time = setup->ended,
                        .kind = EventKind::kFailed,
                        .name = "setup",
                        .detail = as_seen_by(role_, setup->error).message});
      setup_ = 0;
    }
    return events;
  }

  Result<void> set_speed(double speed) override {
    if (speed > 0 && simulation_.stopped()) return stop_error();
    speed_ = speed;
    paced_ = Clock::now();
    return {};
  }

  Result<void> idle() override {
    if (speed_ == 0) return {};
    const double until = due_time();
    const auto deadline = Clock::now() + 50ms;
    while (simulation_.time() < until && Clock::now() < deadline) {
      if (auto advanced = advance(until); !advanced) return advanced;
    }
    return {};
  }

 private:
  bool is_running(ActionId id) const {
    const auto info = simulation_.action(id);
    return info && info->state == ActionState::kRunning;
  }

  Result<void> wait_for(ActionId id, const std::function<bool()>& keep_waiting) {
    Lookout lookout(simulation_.time());
    double until = simulation_.time();
    while (is_running(id)) {
      if (!keep_waiting()) return Error{Reason::kCancelled, "cancelled"};
      if (speed_ == 0) {
        until = simulation_.horizon();
        if (lookout.never_ends(simulation_, id, until)) return endless_wait();
      } else if (simulation_.time() >= until) {
        std::this_thread::sleep_for(10ms);
        until = due_time();
      }
      if (auto advanced = advance(until); !advanced) return advanced;
    }
    return {};
  }

  /// A world that cannot keep up runs slowly, and does not try to make up for it later.
  double due_time() {
    const auto now = Clock::now();
    const std::chrono::duration<double> elapsed = std::min<Clock::duration>(now - std::exchange(paced_, now), 250ms);
    return simulation_.time() + speed_ * elapsed.count();
  }

  Result<void> advance(double until) {
    if (simulation_.advance(until)) return {};
    speed_ = 0;
    return stop_error();
  }

  Error stop_error() const {
    return {Reason::kWorldStopped,
            fmt::format("The world has stopped at {:.6g} s, and goes on once a statement repairs it.\n{}",
                        simulation_.time(), as_seen_by(role_, simulation_.stopped().value_or(Error{})).message)};
  }

  std::string title_;
  const Role* role_;
  Simulation simulation_;
  english::Discourse discourse_;
  ActionId setup_ = 0;
  double speed_ = 0;
  Clock::time_point paced_;
};

}  // namespace

Result<std::unique_ptr<ShellBackend>> open_local_shell(const WorldOptions& options) {
  const auto model = options.model.empty() ? load_workbench() : load_model(options.model);
  if (!model) return model.error();
  auto simulation = make_world(*model, options);
  if (!simulation) return simulation.error();
  const Role* role = role_of(*simulation, options);
  return std::unique_ptr<ShellBackend>(std::make_unique<LocalShell>(model->name, role, std::move(*simulation)));
}

}  // namespace isqs
