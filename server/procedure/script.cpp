#include "procedure/script.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>

namespace isqs::procedure {
namespace {

using Lines = std::vector<std::string>;

void append(Lines& lines, const Lines& more) { lines.insert(lines.end(), more.begin(), more.end()); }

Lines braced(const std::string& opening, const Lines& inner) {
  const std::string head = opening.empty() ? "{" : opening + " {";
  if (inner.empty()) return {head + " }"};
  if (inner.size() == 1 && inner[0].find("//") == std::string::npos) return {head + " " + inner[0] + " }"};
  Lines lines = {head};
  for (const std::string& line : inner) lines.push_back("  " + line);
  lines.emplace_back("}");
  return lines;
}

std::string wait_for(double seconds) { return fmt::format("wait {:.12g} s", seconds); }

class Writer {
 public:
  Writer(const Outline& outline, const Mistake& mistake, const ScriptOptions& options)
      : outline_(outline), mistake_(mistake), options_(options) {}

  std::string script() && {
    const int to = std::min(options_.to, static_cast<int>(outline_.top.size()));
    Lines body = sequence(std::span(outline_.top).subspan(options_.from, to - options_.from), "");
    if (options_.longest > 0) {
      Lines racers = braced("", body);
      racers.push_back(wait_for(options_.longest));
      body = braced("race", racers);
    }
    if (options_.survives) {
      body = braced("try", body);
      body.back() += " else { }";
    }
    append(routines_, body);
    return fmt::format("{}\n", fmt::join(routines_, "\n"));
  }

 private:
  bool is(Mistake::Kind kind, StepId id) const {
    return mistake_.kind == kind && std::ranges::count(mistake_.steps, id) > 0;
  }

  Lines sequence(std::span<const StepId> steps, const std::string& actor) {
    Lines lines;
    for (StepId id : steps) {
      if (is(Mistake::Kind::kSwapped, id)) id = mistake_.steps[id == mistake_.steps[0] ? 1 : 0];
      if (is(Mistake::Kind::kLeftOut, id)) {
        lines.push_back("// left out: " + statement_of(outline_.steps[id]));
      } else if (id == mistake_.previous) {
        append(lines, overlap(actor));
      } else if (!is(Mistake::Kind::kEarly, id)) {
        if (is(Mistake::Kind::kLate, id)) lines.push_back(wait_for(mistake_.pause) + "  // the delay");
        append(lines, step(id, actor));
      }
    }
    return lines;
  }

  Lines overlap(const std::string& actor) {
    const auto as_one = [](const Lines& lines) { return lines.size() == 1 ? lines : braced("", lines); };
    Lines both = as_one(step(mistake_.previous, actor));
    Lines early = step(mistake_.steps[0], actor);
    if (mistake_.pause > 0) early.insert(early.begin(), wait_for(mistake_.pause));
    append(both, as_one(early));
    return braced("together", both);
  }

  Lines step(StepId id, const std::string& actor) {
    const Step& own = outline_.steps[id];
    Lines lines = own.branches.empty() ? Lines{own.code} : compound(id);
    if (options_.marked && !own.number.empty()) {
      lines.insert(lines.begin(), fmt::format("emit {}{}", kBeginMark, id));
      lines.push_back(fmt::format("emit {}{}", kEndMark, id));
    }
    if (id == options_.halt_after) lines.emplace_back("wait until false");
    if (!own.guard.empty()) lines = braced("if " + own.guard, lines);
    return own.actor == actor ? lines : braced("as " + own.actor, lines);
  }

  Lines compound(StepId id) {
    const Step& own = outline_.steps[id];
    if (own.routine) {
      const Lines body = sequence(own.branches[0].steps, own.actor);
      append(routines_, braced(fmt::format("action steps_{}()", id), body));
      return {fmt::format("steps_{}()", id)};
    }
    Lines lines;
    for (const Step::Branch& branch : own.branches) {
      Lines block = braced(branch.opening, sequence(branch.steps, own.actor));
      if (own.wrapper.empty() && !lines.empty()) {
        block.front().insert(0, lines.back() + " ");
        lines.pop_back();
      }
      append(lines, block);
    }
    if (!own.wrapper.empty()) return braced(own.wrapper, lines);
    if (!own.number.empty() && own.branches[0].opening.empty() && lines.size() > 1)
      lines.front() += "  // " + statement_of({.code = own.code});
    return lines;
  }

  const Outline& outline_;
  const Mistake& mistake_;
  const ScriptOptions& options_;
  Lines routines_;
};

}  // namespace

std::string_view kind_name(Mistake::Kind kind) {
  constexpr std::array<std::string_view, 5> kNames = {"", "left out", "swapped", "early", "late"};
  return kNames.at(static_cast<std::size_t>(kind));
}

std::string script_of(const Outline& outline, const Mistake& mistake, const ScriptOptions& options) {
  return Writer(outline, mistake, options).script();
}

}  // namespace isqs::procedure
