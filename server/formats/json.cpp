#include "formats/json.hpp"

#include <nlohmann/json.hpp>

namespace isqs {
namespace {

using Json = nlohmann::ordered_json;

std::string line_of(const Json& object) { return object.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n'; }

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

}  // namespace isqs
