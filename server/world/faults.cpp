#include "world/faults.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace isqs {
namespace {

constexpr std::size_t kMostNamed = 12;

struct Culprit {
  int entity = kNone;
  const Member* equation = nullptr;  ///< Null for a part that only adds to a sum.

  bool operator==(const Culprit&) const = default;
};

std::string name_of(const World& world, int entity) {
  return entity == kScenario ? "the scenario" : "`" + path_of(world, entity) + "`";
}

/// The equations that went into a flow, which elimination has written straight into its junction's sum.
std::vector<const Member*> flow_equations(const Lowered& lowered) {
  std::vector<const Member*> found;
  for (int i = 0; i < std::ssize(lowered.sources); ++i) {
    if (std::ranges::count(lowered.kernel->equation_of_row(), i) == 0) found.push_back(lowered.sources[i]);
  }
  return found;
}

std::vector<Culprit> find_culprits(const World& world, const Assembly& assembly, const std::vector<int>& rows) {
  const std::set<int> wanted(rows.begin(), rows.begin() + std::min<std::ptrdiff_t>(std::ssize(rows), 4 * kMostNamed));
  std::vector<Culprit> own;
  std::vector<Culprit> summed;
  for (std::size_t index = 0; index < assembly.batches.size(); ++index) {
    const Batch& batch = assembly.system->equations[index];
    for (int i = 0; i < std::ssize(batch.rows); ++i) {
      if (!wanted.contains(batch.rows[i])) continue;
      const Reader& body = world.readers[assembly.batches[index].bodies[i % batch.count]];
      const std::vector<int>& equations = batch.kernel->equation_of_row();
      const std::size_t row = i / batch.count;
      if (row < equations.size()) {
        own.push_back({body.entity, body.lowered->sources[equations[row]]});
      } else if (const Member* initial = body.lowered->sums[row - equations.size()].initial) {
        own.push_back({body.entity, initial});
      } else {
        summed.push_back({body.entity, nullptr});
        for (const Member* equation : flow_equations(*body.lowered)) summed.push_back({body.entity, equation});
      }
    }
  }
  own.insert(own.end(), summed.begin(), summed.end());
  return own;
}

}  // namespace

std::string in_words(const std::vector<std::string>& names) {
  std::string text;
  const std::size_t shown = std::min(names.size(), kMostNamed);
  for (std::size_t i = 0; i < shown; ++i) text += (i == 0 ? "" : i + 1 == names.size() ? " and " : ", ") + names[i];
  return shown < names.size() ? fmt::format("{} and {} more", text, names.size() - shown) : text;
}

std::string name_of_column(const World& world, const Assembly::Column& column) {
  if (column.cell != kNone) return path_of_cell(world, column.cell);
  const Reader& body = world.readers[column.body];
  const std::string& text = body.lowered->expressions[column.expression];
  return body.entity == kScenario ? text : fmt::format("{}.({})", path_of(world, body.entity), text);
}

Error explain(const World& world, const Assembly& assembly, const Fault& fault) {
  std::vector<Culprit> seen;
  std::vector<std::string> names;
  std::string lines;
  for (const Culprit& culprit : find_culprits(world, assembly, fault.rows)) {
    if (std::ranges::count(seen, culprit.entity, &Culprit::entity) == 0)
      names.push_back(name_of(world, culprit.entity));
    if (culprit.equation != nullptr && std::ranges::count(seen, culprit) == 0 && seen.size() < 2 * kMostNamed) {
      lines += fmt::format("\n{}: in {}: {}", position(culprit.equation->location), name_of(world, culprit.entity),
                           source_text(culprit.equation->location));
    }
    if (seen.size() < 16 * kMostNamed) seen.push_back(culprit);
  }
  const std::string parts = names.empty() ? "the plant" : in_words(names);
  const auto error = [&](Reason reason, const std::string& message) {
    return Error{reason, fmt::format("at {:.9g} s, {}{}{}", world.time, message, lines.empty() ? "" : ":", lines)};
  };
  switch (fault.kind) {
    case Fault::Kind::kContradiction:
      return error(Reason::kContradiction, fmt::format("the equations of {} contradict each other", parts));
    case Fault::Kind::kUndefined:
      return error(Reason::kNoSolution,
                   fmt::format("an equation of {} leaves a function's domain or has no finite value", parts));
    case Fault::Kind::kIrreducible:
      return error(
          Reason::kNoSolution,
          fmt::format("the equations of {} hide a constraint that shifts with their variables; state it outright",
                      parts));
    case Fault::Kind::kCollapse: {
      const std::string what = fault.columns.empty() || fault.columns[0] >= std::ssize(assembly.columns)
                                   ? "a compared value"
                                   : "`" + name_of_column(world, assembly.columns[fault.columns[0]]) + "`";
      return error(Reason::kNoSolution, what + " grows without bound, or changes too abruptly to be followed");
    }
    default:
      return error(Reason::kNoSolution, fmt::format("no solution was found for the equations of {}", parts));
  }
}

}  // namespace isqs
