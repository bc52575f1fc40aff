#include "debrief/xapi.hpp"

#include <fmt/format.h>

#include <boost/uuid/name_generator_sha1.hpp>
#include <boost/uuid/uuid_io.hpp>
#include <cctype>
#include <nlohmann/json.hpp>

namespace isqs::debrief {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::string_view kAdl = "http://adlnet.gov/expapi";

std::string text_of(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

std::string uuid_of(const std::string& text) {
  return to_string(boost::uuids::name_generator_sha1(boost::uuids::ns::url())(text.data(), text.size()));
}

std::string percent_encoded(std::string_view text) {
  std::string encoded;
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool plain = byte < 128 && (std::isalnum(byte) != 0 || letter == '_' || letter == '-');
    encoded += plain ? std::string(1, letter) : fmt::format("%{:02X}", byte);
  }
  return encoded;
}

Json activity(const std::string& id, std::string_view type, const std::string& name, const std::string& doc) {
  Json definition = {{"type", fmt::format("{}/activities/{}", kAdl, type)}, {"name", {{"und", name}}}};
  if (!doc.empty()) definition["description"] = {{"und", doc}};
  return {{"objectType", "Activity"}, {"id", id}, {"definition", std::move(definition)}};
}

Json duration(double seconds) { return {{"duration", fmt::format("PT{:.2f}S", seconds)}}; }

/// Makes one learner's statements.
class Writer {
 public:
  Writer(const Account& account, const XapiOptions& options, const std::string& learner, std::vector<std::string>& out)
      : account_(account), out_(out) {
    base_ = options.home_page.substr(0, options.home_page.find_last_not_of('/') + 1);
    exercise_ = fmt::format("{}/scenarios/{}", base_, percent_encoded(account.session.scenario));
    const std::string name = options.pseudonyms ? uuid_of(base_ + "/learners/" + learner) : learner;
    actor_ = {{"objectType", "Agent"}, {"account", {{"homePage", options.home_page}, {"name", name}}}};
    if (!options.pseudonyms) actor_["name"] = learner;
  }

  void write() {
    const Json whole = activity(exercise_, "simulation", account_.title, account_.brief);
    say("attempted", whole, nullptr, account_.session.created);
    for (const Goal& goal : account_.goals) {
      if (!goal.met) continue;
      Json result = duration(*goal.met);
      result["completion"] = true;
      say("completed", activity(exercise_ + "/goals/" + percent_encoded(goal.name), "objective", goal.name, goal.doc),
          std::move(result), date_at(*goal.met));
    }
    for (const Incident& incident : account_.incidents) {
      Json result = duration(incident.start);
      result["success"] = false;
      result["response"] = incident.participants;
      const std::string id = exercise_ + "/hazards/" + percent_encoded(incident.name);
      say("experienced", activity(id, "interaction", incident.name, incident.doc), std::move(result),
          date_at(incident.start));
    }
    conclude(whole);
  }

 private:
  /// What happens after the verdict changes no result.
  void conclude(const Json& whole) {
    const auto& verdict = account_.verdict;
    if (!verdict && account_.session.closed.empty()) return;
    const double end = verdict ? verdict->time : account_.session.time;
    double score = 0;
    Json reasons = Json::array();
    for (const Points& points : account_.points) {
      if (points.time > end) break;
      score += points.points;
      reasons.push_back({{"time", points.time}, {"points", points.points}, {"reason", points.reason}});
    }
    Json result = duration(end);
    result["score"] = {{"raw", score}};
    result["completion"] = verdict.has_value();
    result["extensions"] = {{base_ + "/extensions/points", std::move(reasons)}};
    if (!verdict) return say("terminated", whole, std::move(result), account_.session.closed);
    result["success"] = verdict->passed;
    if (!verdict->reason.empty()) result["response"] = verdict->reason;
    say(verdict->passed ? "passed" : "failed", whole, std::move(result), date_at(end));
  }

  /// Events are stored with no date, so each takes that of the last deed before it.
  std::string date_at(double time) const {
    std::string date = account_.session.created;
    for (const auto& [when, then] : account_.dates) {
      if (when < time) date = std::max(date, then);
    }
    return date;
  }

  void say(std::string_view verb, const Json& object, Json result, const std::string& date) {
    Json statement = {{"actor", actor_},
                      {"verb", {{"id", fmt::format("{}/verbs/{}", kAdl, verb)}, {"display", {{"en", verb}}}}},
                      {"object", object}};
    if (!result.is_null()) statement["result"] = std::move(result);
    const StoredSession& session = account_.session;
    statement["context"] = {{"registration", uuid_of(base_ + "/sessions/" + session.id)},
                            {"platform", "isqs"},
                            {"extensions", {{base_ + "/extensions/session", session.id}}}};
    if (object["id"] != exercise_) {
      statement["context"]["contextActivities"]["parent"] = Json::array({{{"id", exercise_}}});
    }
    statement["timestamp"] = date;
    statement["id"] = uuid_of(text_of(statement));
    // A store refuses a batch that has an id twice.
    if (std::string text = text_of(statement); std::ranges::count(out_, text) == 0) out_.push_back(std::move(text));
  }

  const Account& account_;
  std::vector<std::string>& out_;
  std::string base_;
  std::string exercise_;
  Json actor_;
};

}  // namespace

std::vector<std::string> to_xapi(const Account& account, const XapiOptions& options) {
  std::vector<std::string> statements;
  for (const std::string& learner : account.learners) Writer(account, options, learner, statements).write();
  if (account.learners.empty()) Writer(account, options, "anonymous", statements).write();
  return statements;
}

std::string as_array(std::span<const std::string> statements) {
  return fmt::format("[\n{}\n]\n", fmt::join(statements, ",\n"));
}

}  // namespace isqs::debrief
