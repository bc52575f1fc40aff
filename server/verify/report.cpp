#include "verify/report.hpp"

#include <fmt/format.h>

#include "cognition/phrases.hpp"
#include "cognition/trimmed.hpp"
#include "language/lexer.hpp"
#include "verify/variant.hpp"

namespace isqs {
namespace {

std::string indented(std::string_view lines, int by) {
  std::string text;
  for (lines = trimmed(lines); !lines.empty();) {
    const std::size_t end = std::min(lines.find('\n'), lines.size());
    text += fmt::format("{:{}}{}\n", "", by, lines.substr(0, end));
    lines.remove_prefix(std::min(end + 1, lines.size()));
  }
  return text;
}

std::string without_line_ends(std::string text) {
  std::ranges::replace(text, '\n', ' ');
  return text;
}

std::string runs_phrase(int runs) { return fmt::format("{} run{}", runs, runs == 1 ? "" : "s"); }

std::string with_phrase(const std::string& differences) { return differences.empty() ? "" : ", with " + differences; }

std::string tell_violation(const PropertyReport& report, const std::string& command) {
  std::string text = outcome_text(report.status) + "\n";
  if (!report.counterexample) return text;
  const Counterexample& example = *report.counterexample;
  if (!example.found.empty()) text += fmt::format("  With {}\n", verifying::settings_phrase(example.found));
  if (example.own_script) {
    text += example.script.empty() ? "  Nobody has to do anything.\n" : "  Script:\n" + indented(example.script, 4);
  }
  for (const WhyAnswer& why : example.why) text += indented(in_english(why), 2);
  return command.empty() ? text : text + fmt::format("  Replay: {}\n", command);
}

std::string tell_doubt(const PropertyReport& report, const VerifyAnswer& answer) {
  const bool held = report.result == PropertyReport::Result::kHeld;
  std::string text = held ? fmt::format("held in {}\n", runs_phrase(answer.runs)) : "undecided\n";
  if (report.status.margin)
    text += fmt::format("  The least margin was {}{}.\n", margin_text(report.status), with_phrase(report.closest));
  if (report.open_runs > 0)
    text += fmt::format("  At the end of {} it was still waiting for something.\n", runs_phrase(report.open_runs));
  text += indented(fmt::format("{}{}{}", held ? "Runs are no proof" : "There is no proof",
                               report.no_proof.empty() ? ""
                               : held                  ? ", and there is none: "
                                                       : ": ",
                               report.no_proof) +
                       (report.no_proof.find('\n') == std::string::npos ? "." : ""),
                   2);
  if (report.safe_before > 0)
    text += fmt::format("  The prover did rule out any violation before {}.\n", time_phrase(report.safe_before));
  return text;
}

std::string tell_mishap(const Mishap& mishap) {
  constexpr auto kCauses =
      std::to_array<std::string_view>({"the script failed", "the world stopped", "it took too much work"});
  return fmt::format("{} ended early, as {}. The first did at {}{}{}\n{}", runs_phrase(mishap.runs),
                     kCauses.at(static_cast<std::size_t>(mishap.kind)), time_phrase(mishap.time),
                     with_phrase(mishap.example), mishap.message.empty() ? "." : ":", indented(mishap.message, 2));
}

}  // namespace

std::string in_english(const VerifyAnswer& answer, const std::function<std::string(const PropertyReport&)>& replay) {
  std::string text;
  for (const PropertyReport& report : answer.reports) {
    text += without_line_ends(report.status.property->name) + ": ";
    if (report.result == PropertyReport::Result::kProved) {
      text += fmt::format("proved\n  For every run, {}.\n",
                          answer.until ? "up to " + time_phrase(*answer.until) : "however long");
    } else if (report.result == PropertyReport::Result::kViolated) {
      text += tell_violation(report, replay && report.counterexample ? replay(report) : "");
    } else {
      text += tell_doubt(report, answer);
    }
  }
  for (const Mishap& mishap : answer.mishaps) text += tell_mishap(mishap);
  if (answer.needs_end) text += "A search needs a script or an end time.\n";
  if (!answer.complete) text += "It was stopped before it had tried all that it meant to.\n";
  return text;
}

std::string on_one_line(const std::string& statements) {
  const SourceFile file{"", statements};
  language::Diagnostics ignored;
  std::string line;
  int brackets = 0;
  std::string_view last = "{";
  for (const language::Token& token : language::tokenize(file, ignored)) {
    if (token.kind == language::Token::Kind::kEnd) break;
    const bool goes_on = brackets > 0 || last == "{" || last == ";" || token.text == "}" || token.text == "else" ||
                         token.text == "finally" || (token.starts_line && is_incomplete(last));
    if (token.starts_line && !goes_on) line += ';';
    if (!line.empty() && (token.spaced || token.starts_line)) line += ' ';
    line += last = token.text;
    brackets += last == "(" || last == "[" ? 1 : last == ")" || last == "]" ? -1 : 0;
  }
  return line;
}

std::string script_file(const PropertyReport& report) {
  if (!report.counterexample) return {};
  const Counterexample& example = *report.counterexample;
  const Property& property = *report.status.property;
  std::string text = fmt::format("// {}: {}\n", without_line_ends(property.name), outcome_text(report.status));
  for (const Settings* settings : {&example.given, &example.found}) {
    for (const auto& [name, value] : *settings)
      text += fmt::format("//: --set {}={}\n", name, without_line_ends(value));
  }
  if (property.source) text += fmt::format("//: --property {}\n", without_line_ends(property.name));
  if (example.seed != 0) text += fmt::format("//: --seed {}\n", example.seed);
  if (example.tolerance != SimulationOptions().tolerance)
    text += fmt::format("//: --tolerance {}\n", example.tolerance);
  return text + fmt::format("//: --until {}\n{}", example.until, example.script);
}

}  // namespace isqs
