#pragma once

#include <cstdint>
#include <vector>

#include "actions/sight.hpp"
#include "isqs/v1/world.pb.h"

namespace isqs {

// The engine's values as the protocol's messages.

v1::Error to_message(const Error& error);
v1::Type to_message(const Type& type);
v1::Value to_message(const Reading& reading, const Type& type);
v1::Event to_message(const Event& event, std::int64_t sequence);
v1::Landmark to_message(const LandmarkValue& landmark);
v1::QualitativeValue to_message(const QualitativeValue& value);
v1::Goal to_message(const GoalInfo& goal);
v1::Property to_message(const PropertyStatus& status);
v1::Verdict to_message(const Verdict& verdict);
v1::PartState to_message(const PartInfo& part);
/// `result` is the type of what it returns; null if it returns nothing.
v1::Action to_message(const ActionInfo& action, const Type* result);
v1::Situation situation_of(const Simulation& simulation, const Role* role);

template <class Repeated, class Range>
void append(Repeated* field, const Range& values) {
  field->Add(values.begin(), values.end());
}

}  // namespace isqs
