#include "formats/json.hpp"

#include <nlohmann/json.hpp>

namespace isqs {
namespace {

using Json = nlohmann::ordered_json;

std::string line_of(const Json& object) { return object.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n'; }

Json describe(const LandmarkValue& landmark) { return {{"name", landmark.name}, {"value", landmark.value}}; }

Json describe(const Reading& reading) {
  if (!reading.text.empty()) return reading.text;
  if (reading.numbers.empty()) return nullptr;
  return reading.numbers.size() == 1 ? Json(reading.numbers[0]) : Json(reading.numbers);
}

Json describe(const VariableState& variable) {
  Json object = {{"path", variable.path}, {"value", describe(variable.value)}, {"shown", variable.shown}};
  if (const auto& qualitative = variable.qualitative) {
    if (qualitative->at) object["at"] = describe(*qualitative->at);
    if (qualitative->below) object["lower"] = describe(*qualitative->below);
    if (qualitative->above) object["upper"] = describe(*qualitative->above);
    object["trend"] = trend_name(qualitative->trend);
  }
  return object;
}

Json describe(const PartState& part) {
  Json variables = Json::array();
  for (const VariableState& variable : part.variables) variables.push_back(describe(variable));
  return {{"path", part.path},       {"type", part.type},   {"label", part.label},
          {"present", part.present}, {"modes", part.modes}, {"variables", std::move(variables)}};
}

Json describe(const ProcessState& process) {
  return {{"name", process.name},
          {"participants", process.participants},
          {"hazard", process.hazard},
          {"since", process.since}};
}

Json describe(const GoalInfo& goal) { return {{"name", goal.name}, {"met", goal.met}}; }

Json describe(const Jump& jump) {
  return {{"variable", jump.variable}, {"before", jump.before}, {"after", jump.after}};
}

template <class T>
Json describe_all(const std::vector<T>& items) {
  Json list = Json::array();
  for (const T& item : items) list.push_back(describe(item));
  return list;
}

}  // namespace

std::string json_line(const std::vector<JsonField>& fields) {
  // Setting a key by name searches those before it, which is too slow for a row of thousands of variables.
  Json::object_t object;
  object.reserve(fields.size());
  for (const JsonField& field : fields) {
    object.emplace_back(field.name, std::visit([](const auto& value) { return Json(value); }, field.value));
  }
  return line_of(Json(std::move(object)));
}

std::string json_line(const Event& event) {
  Json object = {
      {"time", event.time}, {"kind", kind_name(event.kind)}, {"name", event.name}, {"subject", event.subject}};
  if (event.hazard) object["hazard"] = true;
  if (event.action != 0) object["action"] = event.action;
  if (event.kind == EventKind::kScore) object["points"] = event.points;
  if (!event.detail.empty()) object["detail"] = event.detail;
  if (!event.jumps.empty()) object["jumps"] = describe_all(event.jumps);
  return line_of(object);
}

std::string json_line(const StateAnswer& answer) {
  Json object = {{"time", answer.time},
                 {"parts", describe_all(answer.parts)},
                 {"processes", describe_all(answer.processes)},
                 {"facts", answer.facts},
                 {"goals", describe_all(answer.goals)}};
  if (answer.stopped) {
    object["stopped"] = {{"reason", reason_name(answer.stopped->reason)}, {"message", answer.stopped->message}};
  }
  return line_of(object);
}

}  // namespace isqs
