#pragma once

#include <string>
#include <string_view>

#include "formats/epanet_network.hpp"

namespace isqs::epanet {

/// A number with enough digits for any file's, and too few to show the rounding of a change of unit.
std::string literal(double value);
std::string literal(double value, ShownUnit unit);
/// In the largest of hours, minutes and seconds in which it is whole.
std::string time_literal(double seconds);
ShownUnit shown_setting(const Link& link, const Units& units);

std::string name_of(const Node& node);
std::string name_of(const Link& link);
std::string emitter_name(const Node& node);
std::string cracks_name(const Node& node);
/// The present factor of a pattern.
std::string factor_of(std::string_view pattern);

/// Whether any control gives orders to the link.
bool is_controlled(const Network& network, std::size_t link);
/// What the link is set to once the controls that hold at time 0 have acted.
LinkState initial_state(const Network& network, std::size_t link);
/// The members of the scenario that carry out the controls and rules.
std::string write_controls(const Network& network);

/// The whole `.isq` file.
std::string write_scenario(const Network& network);

}  // namespace isqs::epanet
