#include "store/view.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "formats/columns.hpp"

namespace isqs {
namespace {

constexpr std::int64_t kEventsAtOnce = 1024;

/// By more than solving again would move them.
bool differ(const ValueRow& a, const ValueRow& b, double tolerance) {
  return !std::ranges::equal(a.values, b.values, [&](double x, double y) {
    return (std::isnan(x) && std::isnan(y)) || std::abs(x - y) <= 10 * tolerance * std::max(std::abs(x), std::abs(y));
  });
}

}  // namespace

Result<StoredView> StoredView::open(const Store& store, const std::string& id, const std::string& role) {
  Result<StoredSession> session = store.session(id);
  if (!session) return session.error();
  const std::string name = role.empty() ? session->setup.role : role;
  StoredView view(store, std::move(*session));
  if (auto taken = view.take_role(name); !taken) return taken.error();
  if (auto chosen = view.choose_variables(); !chosen) return chosen.error();
  return view;
}

Result<void> StoredView::take_role(const std::string& name) {
  // The instructor can read a trace whose model this release no longer takes.
  if (name == kInstructor) return {};
  const auto sources = store_.sources(session_.id);
  if (!sources) return sources.error();
  const auto model = reload_model(*sources);
  if (!model) return Error{Reason::kInvalidModel, "the stored model no longer loads, so its roles are unknown"};
  const auto role = find_role(*model->program, name);
  if (!role) return role.error();
  sight_ = Sight(*role, model->program);

  const auto entries = store_.journal(session_.id);
  if (!entries) return entries.error();
  for (const JournalEntry& entry : *entries) {
    if (entry.text.find("add") == std::string::npos) continue;
    const auto script = check_statements(model->program, {entry.source, entry.text}, added_);
    if (!script) continue;
    for (const auto& [part, type] : (*script)->added) added_[part] = type;
  }
  return {};
}

Result<void> StoredView::choose_variables() {
  const auto stored = store_.variables(session_.id);
  if (!stored) return stored.error();
  for (std::size_t column = 0; column < stored->size(); ++column) {
    if (!sight_.sees((*stored)[column], added_)) continue;
    variables_.push_back((*stored)[column]);
    columns_.push_back(column);
  }
  return {};
}

Result<void> StoredView::events(std::int64_t skip, const std::function<bool(const Event&)>& visit) {
  // A role counts only the events that it sees.
  std::int64_t read = sees_everything(sight_.role()) ? std::exchange(skip, 0) : 0;
  while (true) {
    auto page = store_.events(session_.id, read, kEventsAtOnce);
    if (!page) return page.error();
    if (page->empty()) return {};
    read += std::ssize(*page);
    for (Event& event : *page) {
      const std::optional<Event> seen = sight_.filter(std::move(event), added_);
      if (seen && skip-- <= 0 && !visit(*seen)) return {};
    }
  }
}

Result<void> StoredView::values(double from, double to, const std::function<bool(const ValueRow&)>& visit) const {
  if (sees_everything(sight_.role())) return store_.values(session_.id, from, to, visit);
  std::vector<ValueRow> instant;
  bool wanted = true;
  Result<void> read = store_.values(session_.id, from, to, [&](const ValueRow& whole) {
    if (!instant.empty() && instant.front().time != whole.time) wanted = give_instant(instant, visit);
    ValueRow row{.time = whole.time, .before = whole.before};
    for (const std::size_t column : columns_) {
      row.values.push_back(column < whole.values.size() ? whole.values[column]
                                                        : std::numeric_limits<double>::quiet_NaN());
    }
    if (!instant.empty() && !differ(instant.back(), row, session_.setup.tolerance)) instant.pop_back();
    instant.push_back(std::move(row));
    return wanted;
  });
  if (read && wanted && !instant.empty()) give_instant(instant, visit);
  return read;
}

bool StoredView::is_scheduled(double time) const {
  const double interval = session_.setup.sampling.interval;
  return time == sample_time(std::llround(time / interval), interval) || time == session_.forked_at ||
         ((!session_.closed.empty() || session_.parted) && time == session_.time);
}

/// Rows are stored around every event. Where nothing that the role sees has jumped, they would tell it of a hidden one.
bool StoredView::give_instant(std::vector<ValueRow>& rows, const std::function<bool(const ValueRow&)>& visit) const {
  const std::vector<ValueRow> given = std::exchange(rows, {});
  return (given.size() == 1 && !is_scheduled(given.front().time)) || std::ranges::all_of(given, visit);
}

Result<std::vector<JournalEntry>> StoredView::journal() const {
  if (!sees_everything(sight_.role())) return not_allowed(sight_.role(), "read the journal");
  return store_.journal(session_.id);
}

}  // namespace isqs
