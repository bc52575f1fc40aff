#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "world/history.hpp"

namespace isqs {

// The words of an explanation.

/// With each run of white space as one space.
std::string single_spaced(std::string_view text);
/// `13 s`
std::string time_phrase(double time);
/// `inlet (inlet valve)`, or `the scenario`.
std::string part_phrase(const World& world, int part);
/// A path, with its declaration's doc comment if that is short, or else its part's label.
std::string name_phrase(const World& world, const std::string& path, int holder, const Member& declaration);
/// A doc comment's first sentence, to go on from another: `: water spills`. Empty if there is none.
std::string doc_phrase(const std::string& doc);
/// Source text on one line, in backticks.
std::string code_phrase(Location location);
/// In the unit in which the scenario's own sensors show such a quantity, if they agree on one; else in its own.
std::string value_phrase(const World& world, double value, Type type);
/// `a, b and 3 more`
std::string list_phrase(const std::vector<std::string>& names);
/// The innermost action that made a change, or else its statement, and when: `close(inlet) at 13 s`.
std::string deed_phrase(const Change& change);
std::string fact_phrase(const World& world, const Relation& relation, const Facts::Tuple& arguments);

}  // namespace isqs
