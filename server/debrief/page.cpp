#include "debrief/page.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "debrief/charts.hpp"
#include "debrief/clock_time.hpp"
#include "debrief/page_style.hpp"
#include "formats/markup.hpp"
#include "language/role.hpp"

namespace isqs::debrief {
namespace {

/// Causes that lie deeper are folded away.
constexpr int kOpenDepth = 2;

std::string section(std::string_view title, const std::string& content) {
  return content.empty() ? "" : fmt::format("<section><h2>{}</h2>\n{}</section>\n", title, content);
}

std::string table(std::string_view heads, const std::string& rows) {
  return rows.empty() ? "" : fmt::format("<table><tr>{}</tr>\n{}</table>\n", heads, rows);
}

std::string aside(const std::string& html) { return html.empty() ? "" : R"(<p class="soft">)" + html + "</p>\n"; }

std::string tile(std::string_view name, const std::string& value, std::string_view style = "") {
  return fmt::format(R"(<div class="tile"><span>{}</span><b class="{}">{}</b></div>)", name, style, value);
}

std::string attendance(const Account& account) {
  std::string names;
  for (const Attendee& attendee : account.attendees) {
    names += fmt::format("{}<b>{}</b> ({}{}{})", names.empty() ? "" : ", ", escaped(attendee.name),
                         escaped(attendee.role), attendee.body.empty() ? "" : ", as ", escaped(attendee.body));
  }
  return names;
}

std::string heading(const Account& account) {
  const std::string& date = account.session.created;
  std::string html = aside(fmt::format("Debrief · {} {} UTC", escaped(date.substr(0, 10)),
                                       escaped(date.size() > 11 ? date.substr(11, 5) : "")));
  html += fmt::format("<h1>{}</h1>\n<p>{}</p>\n{}", escaped(account.title), attendance(account),
                      aside(prose(account.brief.substr(0, account.brief.find("\n\n")))));

  const auto& verdict = account.verdict;
  const std::string_view style = !verdict ? "" : verdict->passed ? "good" : "bad";
  const std::size_t hazards = account.incidents.size() + account.incidents_left_out;
  html += R"(<div class="tiles">)";
  html += tile("Result", !verdict ? "Unfinished" : verdict->passed ? "✓ Passed" : "✗ Failed", style);
  html += tile("Score", fmt::format("{:g}", account.score));
  if (!account.goals.empty()) {
    const auto met = std::ranges::count_if(account.goals, [](const Goal& goal) { return goal.met.has_value(); });
    html += tile("Goals", fmt::format("{} of {}", met, account.goals.size()));
  }
  html += tile("Hazards", fmt::format("{}", hazards), hazards > 0 ? "bad" : "");
  html += tile("Time", clock_time(verdict ? verdict->time : account.session.time)) + "</div>\n";
  if (verdict && !verdict->reason.empty()) {
    html += fmt::format("<p class=\"reason {}\">{}: {}</p>\n", style, verdict->passed ? "Passed" : "Failed",
                        escaped(verdict->reason));
  }
  return html;
}

std::string cause_list(const std::vector<Cause>& causes, int depth) {
  std::string items;
  for (const Cause& cause : causes) {
    items +=
        fmt::format("<li><span{}>{}</span>{}</li>\n", cause.kind == Cause::Kind::kAction ? " class=\"culprit\"" : "",
                    prose(cause.text), cause_list(cause.causes, depth + 1));
  }
  if (items.empty()) return {};
  return fmt::format(
      fmt::runtime(depth == kOpenDepth ? "<details><summary>Because</summary><ul>{}</ul></details>" : "<ul>{}</ul>"),
      items);
}

/// The deeds at the roots of a cause, once each, the earliest first.
void gather_deeds(const Cause& cause, std::vector<const Cause*>& deeds) {
  if (cause.kind == Cause::Kind::kAction && std::ranges::count(deeds, cause.text, &Cause::text) == 0) {
    deeds.insert(std::ranges::upper_bound(deeds, cause.time, {}, &Cause::time), &cause);
  }
  for (const Cause& inner : cause.causes) gather_deeds(inner, deeds);
}

std::string explanation(const Cause& effect) {
  std::string html = fmt::format("<p><b>Why.</b> {}</p>{}", prose(effect.text), cause_list(effect.causes, 0));
  std::vector<const Cause*> deeds;
  gather_deeds(effect, deeds);
  std::string items;
  for (const Cause* deed : deeds) items += fmt::format("<li>{}</li>\n", prose(deed->text));
  return items.empty() ? html : fmt::format("{}<p><b>What led to it</b></p><ul>{}</ul>", html, items);
}

std::string hazards(const Account& account) {
  if (account.incidents.empty()) return "<p>There were none.</p>";
  std::string html;
  for (const Incident& incident : account.incidents) {
    const std::string until = incident.end ? "to " + clock_time(*incident.end) : "to the end";
    html += fmt::format("<article><h3>⚠ {}{}{}</h3>\n", escaped(incident.name),
                        incident.participants.empty() ? "" : ": ", escaped(incident.participants));
    html += aside(fmt::format("From {} {}. {}", clock_time(incident.start), until, prose(incident.doc)));
    if (incident.cause) html += explanation(*incident.cause);
    if (!incident.picture.empty()) {
      html += fmt::format("<details{}><summary>The plant at {}</summary><figure>{}</figure></details>",
                          &incident == &account.incidents.front() ? " open" : "", clock_time(incident.start),
                          incident.picture);
    }
    html += "</article>\n";
  }
  if (account.incidents_left_out > 0) html += aside(fmt::format("{} more are left out.", account.incidents_left_out));
  return html;
}

std::string score(const Account& account) {
  std::string rows;
  double total = 0;
  for (const Points& points : account.points) {
    total += points.points;
    rows += fmt::format(R"(<tr><td class="narrow">{}</td><td>{}</td><td class="number {}">{:+g}</td>)"
                        "<td class=\"number\">{:g}</td></tr>\n",
                        clock_time(points.time), escaped(points.reason), points.points < 0 ? "bad" : "good",
                        points.points, total);
  }
  return table(R"(<th>Time</th><th>Reason</th><th class="number">Points</th><th class="number">Total</th>)", rows);
}

std::string goals(const Account& account) {
  std::string rows;
  for (const Goal& goal : account.goals) {
    rows += fmt::format("<tr><td class=\"narrow {}\">{}</td><td>{}</td></tr>\n", goal.met ? "good" : "soft",
                        goal.met ? "✓ " + clock_time(*goal.met) : "○ not met",
                        goal.doc.empty() ? escaped(goal.name) : prose(goal.doc));
  }
  return table("<th>Met</th><th>Goal</th>", rows);
}

std::string trends(const Account& account) {
  std::string html;
  for (const Curve& curve : account.curves) {
    html += fmt::format("<figure><figcaption>{} <span class=\"soft\">{}</span></figcaption>{}</figure>\n",
                        escaped(curve.variable), escaped(curve.unit), curve_chart(curve, account));
  }
  return html.empty() ? "" : R"(<div class="curves">)" + html + "</div>";
}

std::string timeline(const Account& account) {
  struct Look {
    std::string_view word;
    std::string_view style;
  };
  // In the order of the kinds.
  static constexpr std::array<Look, 7> kLooks = {{{"Action", ""},
                                                  {"Failure", "bad"},
                                                  {"Hazard", "bad"},
                                                  {"Goal", "good"},
                                                  {"Score", ""},
                                                  {"Result", "culprit"},
                                                  {"Plant", "soft"}}};
  std::string rows;
  for (const Entry& entry : account.timeline) {
    const Look& look = kLooks[static_cast<std::size_t>(entry.kind)];
    const std::string text = escaped(entry.text);
    rows += fmt::format(R"(<tr class="{}"><td class="narrow">{}</td><td class="narrow">{}</td>)"
                        "<td class=\"who\">{}</td><td>{}</td></tr>\n",
                        look.style, clock_time(entry.time), look.word, escaped(entry.who),
                        entry.kind == Entry::Kind::kDeed ? "<code>" + text + "</code>" : text);
  }
  const std::size_t missing = account.entries_left_out;
  return table("<th>Time</th><th>Kind</th><th>Who</th><th>What</th>", rows) +
         aside(missing == 0 ? "" : fmt::format("{} more are left out. <code>isqs export</code> has them.", missing));
}

}  // namespace

std::string to_html(const Account& account) {
  const StoredSession& session = account.session;
  std::string html = fmt::format(R"(<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Debrief: {}</title>
<style>{}</style></head><body><main>
)",
                                 escaped(account.title), kPageStyle);
  html += heading(account);
  html += section("At a glance", session.time > 0 ? "<figure>" + overview_chart(account) + "</figure>" : "");
  html += section("Hazards", hazards(account));
  html += section("Score", score(account));
  html += section("Goals", goals(account));
  html += section("Trends", trends(account));
  html += section("The plant at the end", account.picture.empty() ? "" : "<figure>" + account.picture + "</figure>");
  html += section("Timeline", timeline(account));
  return html + fmt::format(
                    "<footer>Session {} of {}, seed {}, as the role {} sees it. Times are simulated.</footer>\n"
                    "</main></body></html>\n",
                    escaped(session.id), escaped(session.scenario),
                    account.role == kInstructor ? fmt::format("{}", session.setup.seed) : "withheld",
                    escaped(account.role));
}

}  // namespace isqs::debrief
