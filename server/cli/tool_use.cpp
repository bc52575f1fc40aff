#include "cli/tool_use.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <future>

#include "cli/notices.hpp"
#include "cli/vocabulary.hpp"

namespace isqs {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// Hosts commonly give up on a call after a minute.
constexpr auto kLongestCall = 50s;
constexpr auto kLookPeriod = 50ms;
constexpr int kMostEventsOfAKind = 40;
constexpr std::size_t kMostBytes = 60'000;

/// The events of one call. Small talk cannot crowd out a hazard.
class News {
 public:
  void add(const std::vector<Event>& events) {
    for (const Event& event : events) {
      if (event.kind == EventKind::kJump || event.kind == EventKind::kZeno) continue;
      if (++(is_notice(event) ? notices_ : others_) > kMostEventsOfAKind) {
        ++left_out_;
      } else {
        lines_ += event_line(event);
      }
    }
  }

  std::string text() const {
    return left_out_ == 0 ? lines_ : fmt::format("{}and {} more events\n", lines_, left_out_);
  }

 private:
  std::string lines_;
  std::int64_t notices_ = 0;
  std::int64_t others_ = 0;
  std::int64_t left_out_ = 0;
};

Result<std::string> execute(ShellBackend& world, Tool::Kind kind, const std::string& text, News& news,
                            const std::stop_token& cancelled) {
  const Clock::time_point began = Clock::now();
  Clock::time_point looked = began;
  const auto keep_waiting = [&] {
    if (Clock::now() - looked > kLookPeriod) {
      looked = Clock::now();
      news.add(world.take_events());
    }
    return !cancelled.stop_requested() && looked - began < kLongestCall;
  };
  std::string meaning;
  const auto understood = [&](const std::string& statements) { meaning = fmt::format("Taken as: {}\n", statements); };
  Result<std::string> value = kind == Tool::Kind::kInstruction ? world.instruct(text, understood, keep_waiting)
                                                               : world.execute({"statements", text}, keep_waiting);
  if (value) return meaning + (value->empty() ? "Done." : *value);
  if (looked - began < kLongestCall) return value;
  return Error{Reason::kTimedOut,
               fmt::format("it was cancelled, since it had not ended after {} s of real time", kLongestCall.count())};
}

Result<std::string> ask(ShellBackend& world, const std::string& question, const std::stop_token& cancelled) {
  const std::stop_source stop;
  const std::stop_callback pass_on(cancelled, [&] { stop.request_stop(); });
  auto answer = std::async(std::launch::async, [&] { return world.ask(question, stop.get_token()); });
  if (answer.wait_for(kLongestCall) == std::future_status::timeout) stop.request_stop();
  return answer.get();
}

std::string structure_lines(const v1::PartState& part) {
  const std::string name = part.path().empty() ? "the scenario" : part.path();
  std::string lines = part.present() ? "" : name + " is not in the plant\n";
  if (part.modes_size() > 0) lines += fmt::format("{} is {}\n", name, fmt::join(part.modes(), ", "));
  for (const v1::PartState::Port& port : part.ports()) {
    if (port.connected_to_size() > 0) {
      lines += fmt::format("{} is connected to {}\n", port.path(), fmt::join(port.connected_to(), ", "));
    } else if (port.exposed() && part.present()) {
      lines += port.path() + " is loose\n";
    }
  }
  return lines;
}

std::string situation_lines(const v1::Situation& situation) {
  std::string lines;
  for (const v1::Process& process : situation.processes()) {
    lines += fmt::format("{} {}({}) since {:.6g} s\n", process.hazard() ? "hazard" : "process", process.name(),
                         fmt::join(process.participants(), ", "), process.since());
  }
  for (const v1::Goal& goal : situation.goals()) {
    lines += fmt::format("goal {} is {}\n", goal.name(), goal.met() ? "met" : "not met");
  }
  for (const v1::Property& property : situation.properties()) {
    const std::string_view state = property.state() == v1::Property::VIOLATED ? "is violated"
                                   : property.state() == v1::Property::OPEN   ? "is waiting for something"
                                                                              : "holds";
    lines += fmt::format("property {} {}{}{}\n", property.name(), state, property.has_margin() ? ", margin " : "",
                         property.shown_margin());
  }
  for (const std::string& fact : situation.facts()) lines += fact + "\n";
  return lines;
}

Result<std::string> look(ShellBackend& world, const std::string& path) {
  v1::Selection selection;
  if (!path.empty()) selection.add_paths(path);
  const Result<v1::Frame> frame = world.frame(selection);
  if (!frame) return frame.error();
  const Result<v1::Description> description = world.describe();
  if (!description) return description.error();
  std::string lines = situation_lines(frame->situation());
  for (const v1::Part& part : description->parts()) {
    for (const v1::Variable& variable : part.variables()) {
      const auto value = frame->values().find(variable.path());
      if (value == frame->values().end() || value->second.kind_case() == v1::Value::KIND_NOT_SET) continue;
      if (variable.kind() == v1::Variable::PARAMETER && path.empty()) continue;
      lines += fmt::format("{} = {}\n", variable.path(), value_text(value->second, variable.type()));
    }
  }
  for (const v1::PartState& part : frame->parts()) lines += structure_lines(part);
  return lines;
}

Result<std::string> carry_out(ShellBackend& world, const Tool& tool, const Json& arguments, News& news,
                              const std::stop_token& cancelled) {
  Result<std::string> text = tool.text_for(arguments);
  if (!text) return text;
  switch (tool.kind) {
    case Tool::Kind::kStatements:
    case Tool::Kind::kInstruction:
      return execute(world, tool.kind, *text, news, cancelled);
    case Tool::Kind::kQuestion:
      return ask(world, *text, cancelled);
    case Tool::Kind::kExpression:
      return world.evaluate({"expression", *text});
    case Tool::Kind::kLook:
      return look(world, *text);
    case Tool::Kind::kDescribe:
      break;
  }
  const Result<v1::Description> description = world.describe();
  if (!description) return description.error();
  return vocabulary(*description);
}

std::string as_lines(std::string text) {
  if (text.size() > kMostBytes) {
    text.resize(std::min(kMostBytes, text.rfind('\n', kMostBytes)));
    text += "\n[cut short; ask about one part]";
  }
  return text.empty() || text.ends_with('\n') ? text : text + '\n';
}

std::string standing(const v1::Frame& frame) {
  const v1::Situation& situation = frame.situation();
  std::string line = fmt::format("The time is {:.6g} s, and the score is {:g}.", frame.time(), situation.score());
  if (situation.has_verdict())
    line += situation.verdict().passed() ? " The exercise is passed." : " The exercise is failed.";
  return frame.has_stopped() ? line + " The world has stopped." : line;
}

/// For a program that marks the model.
Json marks(const v1::Frame& frame) {
  const v1::Situation& situation = frame.situation();
  Json meta = {{"isqs/time", frame.time()}, {"isqs/score", situation.score()}, {"isqs/goals", Json::object()}};
  for (const v1::Goal& goal : situation.goals()) meta["isqs/goals"][goal.name()] = goal.met();
  if (situation.has_verdict()) meta["isqs/passed"] = situation.verdict().passed();
  return meta;
}

}  // namespace

Json use_tool(ShellBackend& world, const Tool& tool, const Json& arguments, const std::stop_token& cancelled) {
  News news;
  const Result<std::string> outcome = carry_out(world, tool, arguments, news, cancelled);
  news.add(world.take_events());
  std::string text = as_lines(
      outcome ? *outcome : fmt::format("{}: {}", reason_name(outcome.error().reason), outcome.error().message));
  text += news.text();

  Json result = {{"isError", !outcome}};
  v1::Selection no_values;
  no_values.set_events_only(true);
  if (const Result<v1::Frame> frame = world.frame(no_values)) {
    text += standing(*frame);
    result["_meta"] = marks(*frame);
  }
  result["content"] = Json::array({{{"type", "text"}, {"text", text}}});
  return result;
}

}  // namespace isqs
