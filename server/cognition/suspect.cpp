#include "cognition/suspect.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "world/controls.hpp"
#include "world/observe.hpp"

namespace isqs {
namespace {

constexpr int kMostWholeNumbers = 16;

/// Close to the sound value, because a wide range is mostly there to allow for the worst; and close to the end, where
/// a blockage starts to tell.
void add_towards(double sound, double end, std::vector<double>& values) {
  for (const double share : {1e-5, 1e-3, 0.03, 0.25, 0.5, 0.75, 0.95}) values.push_back(sound + share * (end - sound));
  values.push_back(end);
}

Marks marks_of(const VariableInfo& fault, double sound) {
  const Type& type = fault.declaration->type;
  Marks marks{.continuous = type.kind == Type::Kind::kNumber};
  std::vector<double>& values = marks.values;
  if (!marks.continuous) {
    const bool is_int = type.kind == Type::Kind::kInt;
    const double last = type.kind == Type::Kind::kEnum ? std::ssize(type.enumeration->values) - 1 : 1;
    const double low = is_int ? std::max(fault.low.value_or(sound), sound - kMostWholeNumbers) : 0;
    const double high = is_int ? std::min(fault.high.value_or(kInfinity), sound + kMostWholeNumbers) : last;
    for (int i = 0; low + i <= high; ++i) {
      if (low + i != sound) values.push_back(low + i);
    }
    return marks;
  }
  values.push_back(sound);
  if (fault.low && fault.high) {
    for (const double end : {*fault.low, *fault.high}) {
      if (end != sound) add_towards(sound, end, values);
    }
  } else {
    for (const double size : {0.01, 0.3, 3.0, 100.0, 1e6})
      values.insert(values.end(), {sound - size * type.unit.factor, sound + size * type.unit.factor});
  }
  std::ranges::sort(values);
  return marks;
}

}  // namespace

double Marks::at(double place) const {
  const auto below = static_cast<std::size_t>(place);
  return below + 1 < values.size() ? std::lerp(values[below], values[below + 1], place - below) : values.back();
}

Reading Suspect::reading(double value) const {
  const bool is_enum = type.kind == Type::Kind::kEnum;
  return {{value}, is_enum ? type.enumeration->values[static_cast<std::size_t>(value)] : ""};
}

std::vector<Suspect> suspects_in(const Simulation& sound) {
  std::vector<Suspect> suspects;
  for (const PartInfo& part : sound.parts()) {
    for (const VariableInfo& fault : part.variables) {
      Type type = fault.declaration->type;
      if (fault.declaration->kind != Member::Kind::kFault || fault.following) continue;
      if (type.kind == Type::Kind::kText || type.kind >= Type::Kind::kPart) continue;
      const std::optional<Place> place = place_in_force(sound.world(), fault.id, sound.time());
      const bool is_vector = std::exchange(type.size, 0) != 0;
      for (int element = 0; place && element < place->entry->size; ++element) {
        const double value = sound_value(sound.world(), *place, element);
        Suspect suspect{is_vector ? fmt::format("{}[{}]", fault.path, element + 1) : fault.path,
                        fault.id,
                        element,
                        type,
                        value,
                        marks_of(fault, value)};
        if (!suspect.marks.values.empty()) suspects.push_back(std::move(suspect));
      }
    }
  }
  return suspects;
}

}  // namespace isqs
