#include "session/authoring.hpp"

#include <algorithm>
#include <charconv>
#include <string_view>

#include "actions/sight.hpp"
#include "formats/bundle.hpp"
#include "schematic/schematic.hpp"
#include "session/blueprint.hpp"

namespace isqs {
namespace {

/// Takes `:NUMBER` off the front.
bool take_number(std::string_view& text, int& number) {
  if (!text.starts_with(':')) return false;
  const auto [end, problem] = std::from_chars(text.data() + 1, text.data() + text.size(), number);
  text.remove_prefix(end - text.data());
  return problem == std::errc();
}

/// Reads `FILE:LINE:COLUMN: message`. A file's name may hold colons too.
bool read_head(std::string_view line, v1::Mistake& mistake) {
  if (line.starts_with(' ')) return false;
  for (std::size_t colon = line.find(':'); colon != std::string_view::npos; colon = line.find(':', colon + 1)) {
    std::string_view rest = line.substr(colon);
    int number = 0;
    int column = 0;
    if (!take_number(rest, number) || !take_number(rest, column) || !rest.starts_with(": ")) continue;
    mistake.set_file(std::string(line.substr(0, colon)));
    mistake.set_line(number);
    mistake.set_column(column);
    mistake.set_message(std::string(rest.substr(2)));
    return true;
  }
  return false;
}

/// The checker, the EPANET reader and the world all report in the form of `located`.
void add_mistakes(std::string_view report, v1::CheckSourceResponse& response) {
  v1::Mistake* current = nullptr;
  while (!report.empty()) {
    const std::string_view line = report.substr(0, report.find('\n'));
    report.remove_prefix(std::min(line.size() + 1, report.size()));
    const std::size_t bar = line.find_first_not_of(" 0123456789");
    if (v1::Mistake next; read_head(line, next)) {
      *(current = response.add_mistakes()) = std::move(next);
    } else if (current == nullptr) {
      (current = response.add_mistakes())->set_message(std::string(line));
    } else if (line.starts_with("  ") && bar != std::string_view::npos && line[bar] == '|') {
      const bool underline = line.find_first_not_of(' ') == bar;
      if (underline) current->set_length(1 + static_cast<int>(std::ranges::count(line, '~')));
    } else {
      current->mutable_hint()->append(current->hint().empty() ? "" : "\n").append(line);
    }
  }
}

v1::ListScenariosResponse describe_bundle() {
  v1::ListScenariosResponse response;
  for (const BundledFile& file : bundled_scenarios()) {
    const Result<Model> model = load_bundled_model(file.name);
    if (!model || !require_scenario(*model)) continue;
    const Definition& definition = *model->program->scenario;
    v1::Scenario& scenario = *response.add_scenarios();
    scenario.set_name(std::string(file.name));
    scenario.set_title(definition.label.empty() ? definition.name : definition.label);
    scenario.set_doc(definition.doc);
    scenario.set_source(std::string(file.text));
  }
  return response;
}

}  // namespace

v1::ListScenariosResponse list_scenarios() {
  static const v1::ListScenariosResponse kScenarios = describe_bundle();
  return kScenarios;
}

v1::CheckSourceResponse check_source(const v1::Source& source) {
  v1::CreateSessionRequest request;
  *request.mutable_source() = source;
  v1::CheckSourceResponse response;
  const Result<Blueprint> blueprint = Blueprint::check(request);
  const Result<Simulation> simulation = blueprint ? blueprint->build() : blueprint.error();
  if (!simulation) add_mistakes(simulation.error().message, response);
  return response;
}

Result<std::string> picture_of(const std::string& scenario) {
  const Result<Model> model = load_bundled_model(scenario);
  if (!model) return model.error();
  const Result<Simulation> plant = Simulation::create(model->program, {});
  if (!plant) return plant.error();
  const Role* observer = *find_role(*model->program, "observer");
  return schematic::to_svg(schematic::draw(*schematic::lay_out(*plant), *plant, observer), *plant, observer);
}

}  // namespace isqs
