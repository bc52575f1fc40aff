#include "cli/trace.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "actions/sight.hpp"
#include "cli/playback.hpp"
#include "cognition/trimmed.hpp"
#include "formats/columns.hpp"

namespace isqs {
namespace {

void split_list(std::string_view list, std::vector<std::string>& items) {
  std::size_t start = 0;
  int depth = 0;
  bool quoted = false;
  for (std::size_t at = 0; at < list.size(); ++at) {
    const char letter = list[at];
    if (letter == '"') {
      quoted = !quoted;
    } else if (quoted) {
      if (letter == '\\') ++at;
    } else if (letter == '(' || letter == '[') {
      ++depth;
    } else if (letter == ')' || letter == ']') {
      --depth;
    } else if (letter == ',' && depth == 0) {
      items.emplace_back(trimmed(list.substr(start, at - start)));
      start = at + 1;
    }
  }
  items.emplace_back(trimmed(list.substr(start)));
}

}  // namespace

std::vector<std::string> split_lists(const std::vector<std::string>& lists) {
  std::vector<std::string> items;
  for (const std::string& list : lists) split_list(list, items);
  return items;
}

Result<Trace> Trace::create(const Simulation& simulation, const AddedParts& added, const Role* role,
                            const std::vector<std::string>& expressions, std::optional<double> interval) {
  Trace trace(simulation, role, interval);
  std::string mistakes;
  for (const std::string& text : expressions) {
    if (text.empty()) return Error{Reason::kInvalidArgument, "--vars has an empty name; write it as --vars a,b.c"};
    auto expression = check_expression(simulation.program(), {"--vars", text}, added, role);
    if (expression) {
      trace.columns_.push_back({text, (*expression)->expression->type, *expression});
    } else {
      mistakes += expression.error().message;
      if (!mistakes.ends_with('\n')) mistakes += '\n';
    }
  }
  if (!mistakes.empty()) return Error{Reason::kInvalidArgument, mistakes};
  return trace;
}

bool Trace::write_row_before(double time) {
  if (next_ >= time || same_instant(next_, time)) return false;
  write_row(next_, std::max(next_, simulation_->time()));
  next_ = row_time(++rows_);
  return true;
}

Result<void> Trace::finish(std::optional<double> until) {
  const double now = simulation_->time();
  if (!last_ || (*last_ < now && !same_instant(*last_, now))) {
    const double meant = same_instant(next_, now) ? next_ : until.value_or(now);
    write_row(same_instant(meant, now) ? meant : now, now);
  }
  return output_.flush();
}

std::vector<std::string> Trace::always_empty() const {
  std::vector<std::string> names;
  for (const Column& column : columns_) {
    if (column.expression && !column.had_value) names.push_back(column.name);
  }
  return names;
}

void Trace::choose_columns() {
  const std::vector<PartInfo> parts = parts_seen_by(role_, *simulation_);
  const auto take = [&](const auto& wanted) {
    for (const PartInfo& part : parts) {
      for (const VariableInfo& variable : part.variables) {
        if (wanted(variable)) columns_.push_back({variable.path, variable.declaration->type, nullptr, variable.id});
      }
    }
  };
  take([&](const VariableInfo& variable) { return is_traced(variable) || !sees_everything(role_); });
  if (!columns_.empty()) return;
  take([](const VariableInfo& variable) { return variable.declaration->kind != Member::Kind::kParameter; });
}

double Trace::row_time(std::int64_t row) const {
  return interval_ ? sample_time(row, *interval_) : std::numeric_limits<double>::infinity();
}

void Trace::write_header() {
  if (columns_.empty()) choose_columns();
  line_.heading("time");
  for (Column& column : columns_) {
    if (column.type.size == kOpenSize) {
      column.type.size = static_cast<int>(read(column, simulation_->time()).numbers.size());
    }
    for (const std::string& name : column_names(column.name, column.type.size)) line_.heading(name);
  }
  output_.write(line_.finish());
}

void Trace::write_row(double time, double at) {
  if (!last_) write_header();
  last_ = time;
  line_.number(time);
  for (Column& column : columns_) write_cells(column, at);
  output_.write(line_.finish());
}

Reading Trace::read(const Column& column, double at) const {
  if (!column.expression) return simulation_->read(column.variable, at);
  auto reading = simulation_->read(*column.expression, at);
  return reading ? std::move(*reading) : Reading();
}

void Trace::write_cells(Column& column, double at) {
  Reading reading = read(column, at);
  const Type::Kind kind = column.type.kind;
  if (kind != Type::Kind::kNumber && kind != Type::Kind::kInt && kind != Type::Kind::kBool && column.type.size == 0) {
    column.had_value = true;
    line_.text(reading.text);
    return;
  }
  column.had_value |= !reading.numbers.empty();
  reading.numbers.resize(std::max(1, column.type.size), std::nan(""));
  for (const double number : reading.numbers) line_.number(number);
}

}  // namespace isqs
