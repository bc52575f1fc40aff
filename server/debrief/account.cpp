#include "debrief/account.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "debrief/curves.hpp"
#include "debrief/timeline.hpp"
#include "schematic/schematic.hpp"
#include "store/view.hpp"

namespace isqs::debrief {
namespace {

constexpr std::size_t kMostIncidents = 200;
constexpr std::size_t kMostExplained = 24;
/// A large plant's picture is a megabyte.
constexpr std::size_t kMostPictureBytes = 2 << 20;

/// Gathers points, goals, hazards and the verdict from events.
class Tally {
 public:
  explicit Tally(Account& account) : account_(account) {}

  void add(const Event& event) {
    if (event.kind == EventKind::kScore) {
      account_.points.push_back({event.time, event.points, event.name});
      account_.score += event.points;
    } else if (event.kind == EventKind::kFinish && !account_.verdict) {
      account_.verdict = Verdict{event.name == "passed", event.detail, event.time};
    } else if (event.kind == EventKind::kGoal) {
      const auto goal = std::ranges::find(account_.goals, event.name, &Goal::name);
      if (goal != account_.goals.end() && !goal->met) goal->met = event.time;
    } else if (event.hazard) {
      add_hazard(event);
    }
  }

 private:
  void add_hazard(const Event& event) {
    const std::pair key(event.name, event.subject);
    if (event.kind == EventKind::kEnd) {
      if (const auto open = active_.extract(key)) account_.incidents[open.mapped()].end = event.time;
    } else if (account_.incidents.size() == kMostIncidents) {
      ++account_.incidents_left_out;
    } else {
      active_[key] = account_.incidents.size();
      account_.incidents.push_back({.name = event.name, .participants = event.subject, .start = event.time});
    }
  }

  Account& account_;
  std::map<std::pair<std::string, std::string>, std::size_t> active_;
};

/// Those who came in a role that acts; or, if there were none, whoever came.
std::vector<std::string> learners_among(const std::vector<Attendee>& attendees, const Program& program) {
  std::vector<std::string> names;
  for (const bool anybody : {false, true}) {
    for (const Attendee& attendee : attendees) {
      const auto role = find_role(program, attendee.role);
      const bool learns = role && *role != nullptr && does_anything(*role);
      if ((anybody || learns) && std::ranges::count(names, attendee.name) == 0) names.push_back(attendee.name);
    }
    if (!names.empty()) break;
  }
  return names;
}

std::string doc_of_hazard(const Program& program, const std::string& name) {
  std::string doc;
  for (const Definition& definition : program.definitions) {
    if (definition.hazard && definition.name == name) doc = definition.doc;
  }
  return doc;
}

/// A fork's record begins where it does, so what it had earned by then comes from its world.
void inherit(Account& account, const Simulation& fork, const Role* role) {
  for (const GoalInfo& goal : goals_seen_by(role, fork)) {
    const auto own = std::ranges::find(account.goals, goal.name, &Goal::name);
    if (goal.met && own != account.goals.end() && !own->met) own->met = account.session.forked_at;
  }
  double since = 0;
  for (const Points& points : account.points) since += points.time <= account.session.forked_at ? points.points : 0;
  if (const double earned = fork.score() - since; earned != 0) {
    account.points.insert(account.points.begin(), {account.session.forked_at, earned, "before the fork"});
    account.score += earned;
  }
  if (!account.verdict) account.verdict = fork.verdict();
}

Result<void> explain_and_draw(Account& account, Past& past, const Inquiry& inquiry) {
  const auto arrangement = schematic::lay_out(past.start());
  const auto picture = [&](const Simulation& plant) {
    const schematic::Drawing drawing = schematic::draw(*arrangement, plant, inquiry.role);
    return drawing.figures.empty() ? "" : schematic::to_svg(drawing, plant, inquiry.role);
  };
  std::size_t bytes = 0;
  for (std::size_t index = 0; index < account.incidents.size(); ++index) {
    Incident& incident = account.incidents[index];
    incident.doc = doc_of_hazard(*past.model().program, incident.name);
    if (index >= kMostExplained) continue;
    const Result<Simulation> then = past.at(incident.start, inquiry.should_stop);
    if (!then) return then.error();
    if (bytes < kMostPictureBytes) incident.picture = picture(*then);
    bytes += incident.picture.size();
    if (!may_ask(inquiry.role, "why")) continue;
    const std::string subject =
        incident.participants.empty() ? incident.name : fmt::format("{}({})", incident.name, incident.participants);
    if (auto answer = why(*then, subject, {}, inquiry)) incident.cause = std::move(answer->effect);
  }
  const Result<Simulation> last = past.at(account.session.time, inquiry.should_stop);
  if (!last) return last.error();
  account.picture = picture(*last);
  return {};
}

}  // namespace

Result<Account> account_of(const Store& store, Past& past, const Role* role, const std::function<bool()>& should_stop) {
  const Program& program = *past.model().program;
  Account account{.session = past.session(),
                  .title = program.scenario->label.empty() ? past.session().scenario : program.scenario->label,
                  .brief = program.scenario->doc,
                  .role = std::string(name_of(role))};
  auto attendees = store.attendees(account.session.id);
  if (!attendees) return attendees.error();
  account.attendees = std::move(*attendees);
  account.learners = learners_among(account.attendees, program);
  for (const GoalInfo& goal : goals_seen_by(role, past.start())) account.goals.push_back({goal.name, goal.doc});
  for (const JournalEntry& entry : past.journal()) account.dates.emplace_back(entry.time, entry.created);

  auto view = StoredView::open(store, account.session.id, account.role);
  if (!view) return view.error();
  Tally tally(account);
  Timeline timeline(sees_everything(role) ? std::span(past.journal()) : std::span<const JournalEntry>());
  const auto read = view->events(0, [&](const Event& event) {
    if (event.time > account.session.time) return false;
    tally.add(event);
    timeline.add(event);
    return true;
  });
  if (!read) return read.error();
  account.timeline = timeline.finish();
  account.entries_left_out = timeline.left_out();

  auto curves = curves_of(*view, parts_seen_by(role, past.start()), account.session.time);
  if (!curves) return curves.error();
  account.curves = std::move(*curves);

  if (!account.session.parent.empty()) {
    const Result<Simulation> fork = past.at(account.session.forked_at, should_stop);
    if (!fork) return as_seen_by(role, fork.error());
    inherit(account, *fork, role);
  }
  if (auto explained = explain_and_draw(account, past, {.role = role, .should_stop = should_stop}); !explained) {
    return as_seen_by(role, explained.error());
  }
  return account;
}

}  // namespace isqs::debrief
