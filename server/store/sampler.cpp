#include "store/sampler.hpp"

#include <algorithm>
#include <limits>

#include "formats/columns.hpp"

namespace isqs {

Sampler::Sampler(Sampling sampling, const std::vector<std::string>& columns) : sampling_(std::move(sampling)) {
  std::ranges::sort(sampling_.variables);
  for (const std::string& name : columns) column_of(name);
}

std::vector<double> Sampler::read(const Simulation& simulation, double at) {
  if (structure_ != simulation.structure_version()) find_sources(simulation);
  std::vector<double> values(columns_.size(), std::numeric_limits<double>::quiet_NaN());
  for (const Source& source : sources_) {
    const std::vector<double> numbers = simulation.read(source.variable, at).numbers;
    if (numbers.size() != source.columns.size()) continue;
    for (std::size_t element = 0; element < numbers.size(); ++element)
      values[source.columns[element]] = numbers[element];
  }
  return values;
}

void Sampler::find_sources(const Simulation& simulation) {
  structure_ = simulation.structure_version();
  sources_.clear();
  for (const PartInfo& part : simulation.parts()) {
    for (const VariableInfo& variable : part.variables) {
      const Type& type = variable.declaration->type;
      if (type.kind == Type::Kind::kText || type.kind == Type::Kind::kPart) continue;

      const int size = type.size == kOpenSize
                           ? static_cast<int>(simulation.read(variable.id, simulation.time()).numbers.size())
                           : type.size;

      // What was a state in one mode stays in the trace in the others.
      const std::vector<std::string> names = column_names(variable.path, size);
      if (!is_asked_for(variable) && !by_name_.contains(names.front())) continue;
      Source& source = sources_.emplace_back(Source{variable.id});
      for (const std::string& name : names) source.columns.push_back(column_of(name));
    }
  }
}

bool Sampler::is_asked_for(const VariableInfo& variable) const {
  const Member::Kind kind = variable.declaration->kind;
  return is_traced(variable) || kind == Member::Kind::kFault ||
         (sampling_.everything && kind != Member::Kind::kParameter) ||
         std::ranges::binary_search(sampling_.variables, variable.path);
}

std::size_t Sampler::column_of(const std::string& name) {
  const auto [place, is_new] = by_name_.try_emplace(name, columns_.size());
  if (is_new) columns_.push_back(name);
  return place->second;
}

}  // namespace isqs
