#include "tune/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "cognition/phrases.hpp"
#include "cognition/trimmed.hpp"
#include "verify/statements.hpp"
#include "verify/variant.hpp"

namespace isqs::tuning {
namespace {

using Json = nlohmann::ordered_json;

struct FlawWords {
  std::string_view name;
  std::string_view clause;
};

FlawWords words_for(Attempt::Flaw flaw) {
  constexpr auto kWords = std::to_array<FlawWords>({{"script_failed", "the script failed"},
                                                    {"world_stopped", "the world stopped"},
                                                    {"exercise_failed", "the exercise was failed"},
                                                    {"violation", "a property was violated"},
                                                    {"too_long", "it took too much work"},
                                                    {"no_value", "the objective had no value"}});
  return kWords.at(static_cast<std::size_t>(flaw));
}

std::string count_of_runs(int runs) { return fmt::format("{} run{}", runs, runs == 1 ? "" : "s"); }

std::string amount(double value, const Type& type) {
  const Unit& unit = type.unit;
  return fmt::format("{:.6g}{}{}", (value - unit.offset) / unit.factor, unit.text.empty() ? "" : " ", unit.text);
}

std::string headline(const Tuning& tuning, const TuneAnswer& answer) {
  const TuningAim& aim = tuning.aim;
  return fmt::format("The {}{} of `{}` in {} is {}.", aim.maximise ? "greatest" : "least",
                     aim.averaged ? " mean" : " value", single_spaced(aim.expression), count_of_runs(answer.runs),
                     amount(answer.best->value, answer.type));
}

std::string tell_usual(const Attempt& usual, const Type& type) {
  if (!usual.flaw) return fmt::format("Untuned, it is {}.\n", amount(usual.value, type));
  return fmt::format("Untuned, {} at {}.\n", words_for(*usual.flaw).clause, time_phrase(usual.time));
}

std::string tell_bad(const BadRuns& bad) {
  const Attempt& first = bad.first;
  std::string text = fmt::format("{} counted as bad, as {}. In the first that was at {}, with {}{}\n",
                                 count_of_runs(bad.count), words_for(*first.flaw).clause, time_phrase(first.time),
                                 verifying::settings_phrase(first.settings), first.message.empty() ? "." : ":");
  for (std::string_view lines = trimmed(first.message); !lines.empty();) {
    const std::size_t end = std::min(lines.find('\n'), lines.size());
    text += fmt::format("  {}\n", lines.substr(0, end));
    lines.remove_prefix(std::min(end + 1, lines.size()));
  }
  return text;
}

Json object_of(const Settings& settings) {
  Json object = Json::object();
  for (const auto& [name, text] : settings) object[name] = text;
  return object;
}

Json describe_bad(const BadRuns& bad) {
  return {{"kind", words_for(*bad.first.flaw).name},
          {"runs", bad.count},
          {"time", bad.first.time},
          {"message", bad.first.message},
          {"settings", object_of(bad.first.settings)}};
}

}  // namespace

Settings replay_settings(const Tuning& tuning, const TuneAnswer& answer) {
  Settings settings = tuning.options.settings;
  for (const auto& found : answer.best->settings) {
    std::erase_if(settings, [&](const auto& given) { return given.first == found.first; });
    settings.push_back(found);
  }
  return settings;
}

std::string progress_text(const Tuning& tuning, const TuneAnswer& answer) {
  int bad = 0;
  for (const BadRuns& runs : answer.bad) bad += runs.count;
  return fmt::format(
      "{} of {}{}; {}", answer.runs, count_of_runs(tuning.runs), bad == 0 ? "" : fmt::format(", {} bad", bad),
      answer.best ? "the best so far is " + amount(answer.best->value, answer.type) : "none is good yet");
}

std::string english_report(const Tuning& tuning, const TuneAnswer& answer, const std::string& replay) {
  std::string text = answer.best       ? headline(tuning, answer) + "\n"
                     : answer.runs > 0 ? fmt::format("There was no good run in {}.\n", answer.runs)
                                       : "No run came to its end.\n";
  if (answer.best) {
    for (const auto& [name, value] : answer.best->settings) text += fmt::format("  {} = {}\n", name, value);
  }
  if (answer.usual) text += tell_usual(*answer.usual, answer.type);
  if (answer.best) text += fmt::format("Replay: {}\n", replay);
  for (const BadRuns& bad : answer.bad) text += tell_bad(bad);
  if (!answer.complete) text += fmt::format("It was stopped before it had made its {}.\n", count_of_runs(tuning.runs));
  return text;
}

std::string json_report(const Tuning& tuning, const TuneAnswer& answer, const std::string& replay) {
  Json object = {{"objective", tuning.aim.expression},
                 {"best", answer.best ? Json(answer.best->value) : Json()},
                 {"untuned", answer.usual && !answer.usual->flaw ? Json(answer.usual->value) : Json()},
                 {"settings", object_of(answer.best ? answer.best->settings : Settings())},
                 {"values", Json::object()},
                 {"replay", answer.best ? Json(replay) : Json()},
                 {"runs", answer.runs},
                 {"complete", answer.complete},
                 {"history", Json::array()},
                 {"bad", Json::array()}};
  for (std::size_t i = 0; i < answer.values.size(); ++i)
    object["values"][answer.best->settings[i].first] = answer.values[i];
  for (const auto& [runs, value] : answer.history) object["history"].push_back({{"runs", runs}, {"best", value}});
  for (const BadRuns& bad : answer.bad) object["bad"].push_back(describe_bad(bad));
  return object.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string replay_script(const Tuning& tuning, const TuneAnswer& answer) {
  std::string text = fmt::format("// {}\n", headline(tuning, answer));
  const auto add_option = [&](std::string line) {
    std::ranges::replace(line, '\n', ' ');
    text += fmt::format("//: {}\n", line);
  };
  for (const auto& [name, value] : replay_settings(tuning, answer)) add_option(fmt::format("--set {}={}", name, value));
  for (const std::string& property : tuning.properties) add_option("--property " + property);
  const SimulationOptions& options = tuning.options;
  if (options.seed != 0) add_option(fmt::format("--seed {}", options.seed));
  if (options.tolerance != SimulationOptions().tolerance) add_option(fmt::format("--tolerance {}", options.tolerance));
  if (tuning.until) add_option(fmt::format("--until {}", *tuning.until));
  return text + verifying::script_of({}, verifying::statements_of(*tuning.program, tuning.script.get()));
}

}  // namespace isqs::tuning
