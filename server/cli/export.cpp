#include "cli/export.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "cli/exit_status.hpp"
#include "cli/output.hpp"
#include "cli/stored.hpp"
#include "cli/trace.hpp"
#include "formats/csv.hpp"
#include "formats/json.hpp"
#include "store/schema.hpp"
#include "store/view.hpp"

namespace isqs {
namespace {

/// Writes records as rows under a header, or as a JSON object each.
class Table {
 public:
  using Cells = std::vector<decltype(JsonField::value)>;

  Table(Output& output, bool json, std::vector<std::string> names)
      : output_(output), json_(json), names_(std::move(names)) {
    if (json_) return;
    for (const std::string& name : names_) line_.text(name);
    output_.write(line_.finish());
  }

  void write(const Cells& cells) {
    if (json_) {
      std::vector<JsonField> fields;
      fields.reserve(cells.size());
      for (std::size_t index = 0; index < cells.size(); ++index) fields.push_back({names_[index], cells[index]});
      output_.write(json_line(fields));
      return;
    }
    for (const auto& cell : cells) {
      if (const auto* text = std::get_if<std::string>(&cell)) line_.text(*text);
      if (const auto* number = std::get_if<double>(&cell)) line_.number(*number);
      if (const auto* count = std::get_if<std::int64_t>(&cell)) line_.number(static_cast<double>(*count));
    }
    output_.write(line_.finish());
  }

 private:
  Output& output_;
  bool json_;
  std::vector<std::string> names_;
  CsvLine line_;
};

/// The places of the variables that were asked for. A vector's name stands for its elements.
Result<std::vector<std::size_t>> choose_columns(const std::vector<std::string>& stored,
                                                const std::vector<std::string>& lists) {
  std::vector<std::size_t> columns(lists.empty() ? stored.size() : 0);
  std::iota(columns.begin(), columns.end(), 0);
  for (const std::string& name : split_lists(lists)) {
    const std::size_t before = columns.size();
    for (std::size_t index = 0; index < stored.size(); ++index) {
      const std::string& candidate = stored[index];
      if (candidate == name || (candidate.starts_with(name + '[') && candidate.ends_with(']')))
        columns.push_back(index);
    }
    if (columns.size() == before) {
      return Error{Reason::kUnknownName,
                   fmt::format("--vars: the session did not keep {}; without --vars, the header lists what it kept",
                               quote(name))};
    }
  }
  return columns;
}

Result<void> export_values(StoredView& stored, const ExportOptions& options, Output& output) {
  const auto columns = choose_columns(stored.variables(), options.vars);
  if (!columns) return columns.error();
  std::vector<std::string> names = {"time"};
  for (const std::size_t column : *columns) names.push_back(stored.variables()[column]);

  Table table(output, options.format == "jsonl", std::move(names));
  std::vector<double> previous;
  return stored.values(options.from, options.until, [&](const ValueRow& row) {
    std::vector<double> numbers = {row.time};
    for (const std::size_t column : *columns) {
      numbers.push_back(column < row.values.size() ? row.values[column] : std::nan(""));
    }
    // The two sides of an event are often the same.
    const auto same = [](double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); };
    if (!std::ranges::equal(numbers, previous, same)) table.write({numbers.begin(), numbers.end()});
    previous = std::move(numbers);
    return !output.failed();
  });
}

std::string detail_of(const Event& event) {
  std::string detail = event.kind == EventKind::kScore ? fmt::format("{}", event.points) : event.detail;
  for (const Jump& jump : event.jumps) {
    detail += fmt::format("{}{}: {} to {}", detail.empty() ? "" : "; ", jump.variable, jump.before, jump.after);
  }
  return detail;
}

Result<void> export_events(StoredView& stored, const ExportOptions& options, Output& output) {
  const bool json = options.format == "jsonl";
  Table table(output, json, {"time", "kind", "name", "subject", "hazard", "action", "detail"});
  return stored.events(0, [&](const Event& event) {
    if (event.time < options.from || event.time > options.until) return true;
    if (json) {
      output.write(json_line(event));
    } else {
      table.write({event.time, std::string(kind_name(event.kind)), event.name, event.subject,
                   std::int64_t{event.hazard}, static_cast<std::int64_t>(event.action), detail_of(event)});
    }
    return !output.failed();
  });
}

Result<void> export_journal(StoredView& stored, const ExportOptions& options, Output& output) {
  const auto journal = stored.journal();
  if (!journal) return journal.error();
  Table table(output, options.format == "jsonl", {"time", "kind", "runner", "text", "action"});
  for (const JournalEntry& entry : *journal) {
    if (entry.time < options.from || entry.time > options.until) continue;
    table.write({entry.time, std::string(kJournalKinds[static_cast<std::size_t>(entry.kind)]), entry.runner, entry.text,
                 static_cast<std::int64_t>(entry.action)});
  }
  return {};
}

}  // namespace

int export_session(const ExportOptions& options) {
  if (options.what != "values" && !options.vars.empty()) return refuse({.message = "--vars applies only to values"});
  if (options.from > options.until) return refuse({.message = "--from is later than --until"});
  const auto stored = open_session(options.database, options.session);
  if (!stored) return refuse(stored.error());
  auto view = StoredView::open(stored->store, stored->session.id, options.role);
  if (!view) return report(view.error(), view.error().reason == Reason::kStorage ? kExitFailed : kExitRefused);

  Output output;
  auto* const write = options.what == "values"   ? export_values
                      : options.what == "events" ? export_events
                                                 : export_journal;
  if (auto exported = write(*view, options, output); !exported) {
    return report(exported.error(), exported.error().reason == Reason::kStorage ? kExitFailed : kExitRefused);
  }
  const auto written = output.flush();
  return written ? kExitDone : report(written.error(), kExitFailed);
}

}  // namespace isqs
