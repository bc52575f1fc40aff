#include "model.hpp"

#include <algorithm>

#include "language/constant.hpp"

namespace isqs::test {
namespace {

constexpr std::string_view kParts = R"(
connector Fluid { potential p: Pa; flow q: m^3/s }
connector Pin { potential v: V rests 0; flow i: A }
part Tank {
  parameter area = 1 m^2
  var level = 1 m landmarks { full = 2 m }
  total gain: m^3/s
  sensor gauge: cm = level
  port a: Fluid
  area * der(level) = a.q + gain
  a.p = 10 kPa/m * level
}
part Valve {
  input opening = 0 in 0..1
  port a: Fluid
  port b: Fluid
  a.q + b.q = 0
  mode Closed { a.q = 0; when opening > 0 -> Open }
  mode Open { a.q = opening * 1 L/s/kPa * (a.p - b.p) }
}
part Lamp { input on = false; port a: Pin; a.i = 0 }
)";

}  // namespace

Model::Model(std::string text, const Files& files)
    : checked_(check_program({"main.isq", std::move(text)}, [&](const Import& import) -> Result<SourceFile> {
        if (!files.contains(import.name)) return Error{Reason::kStorage, "There is no such file."};
        return SourceFile{import.name, files.at(import.name)};
      })) {}

std::string Model::errors() const { return checked_ ? "" : checked_.error().message; }

std::shared_ptr<const Program> Model::sound() const {
  REQUIRE(errors() == std::string());
  return *checked_;
}

const Program& Model::program() const { return *sound(); }

const Definition& Model::definition(std::string_view name) const {
  const auto found = std::ranges::find(program().definitions, name, &Definition::name);
  REQUIRE(found != program().definitions.end());
  return *found;
}

const Member& Model::member(std::string_view name) const {
  const Members& members = program().scenario->members;
  const auto found = std::ranges::find_if(members, [&](const auto& member) { return member->name.word == name; });
  REQUIRE(found != members.end());
  return **found;
}

double Model::number(std::string expression) const {
  const auto checked = this->expression(std::move(expression));
  REQUIRE((checked ? "" : checked.error().message) == std::string());
  const std::optional<double> value = language::constant_number(*(*checked)->expression);
  REQUIRE(value);
  return *value;
}

Result<std::shared_ptr<const Script>> Model::statements(std::string text, const AddedParts& added) const {
  return check_statements(sound(), {"script", std::move(text)}, added);
}

Result<std::shared_ptr<const Script>> Model::expression(std::string text, const AddedParts& added) const {
  return check_expression(sound(), {"expression", std::move(text)}, added);
}

Result<std::shared_ptr<const Script>> Model::setting(std::string_view name, std::string_view value) const {
  return check_setting(sound(), name, value);
}

int mistakes_in(std::string_view message) {
  int count = 0;
  for (std::size_t at = message.find(" | "); at != std::string_view::npos; at = message.find(" | ", at + 1)) ++count;
  return count / 2;
}

void check_sound(const std::string& text) { CHECK(Model(text).errors() == std::string()); }

void check_refused(const std::string& text, std::string_view words) {
  const std::string errors = Model(text).errors();
  INFO("wanted: ", std::string(words), "\ngot: ", errors);
  CHECK(errors.find(words) != std::string::npos);
  CHECK(mistakes_in(errors) == 1);
}

std::string scenario(std::string_view members) {
  return "scenario Main {\n" + std::string(members) + "\n}\n" + std::string(kParts);
}

std::string script(std::string_view statements) {
  return scenario("tank: Tank; valve: Valve; lamp: Lamp; discrete n: Int = 0\nscript {\n" + std::string(statements) +
                  "\n}");
}

std::string repeated(std::string_view text, int times) {
  std::string result;
  for (int i = 0; i < times; ++i) result += text;
  return result;
}

}  // namespace isqs::test
