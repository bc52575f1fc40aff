#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "language/error.hpp"

// Open choices. Each has a name, `PART@PLACE`, and is made any number of times. It is drawn from the seed unless a
// setting of that name lists values for its turns, such as `1.5, 25 %, never`. A number is in SI, and a percentage is
// a share: 0 % is the low end and 100 % the high end, which for a pause is never.
namespace isqs {

struct World;

/// One turn of an open choice.
struct Draw {
  std::string name;
  double time = 0;
  double share = 0;  ///< From 0 to 1. The seed draws it uniformly.
  double value = 0;  ///< Infinite for never.
};

/// What settings say of open choices.
struct Choices {
  struct Fixed {
    double number = 0;
    bool is_share = false;
  };

  std::map<std::string, std::vector<Fixed>> fixed;
  bool recorded = false;
};

/// Whether a setting of this name is for an open choice.
bool names_choice(std::string_view name);
/// Null if the settings fix none and none is to be recorded.
Result<std::shared_ptr<const Choices>> choices_of(const std::vector<std::pair<std::string, std::string>>& settings,
                                                  bool recorded);

/// Every turn so far, in order, if they are recorded.
std::vector<Draw> draws_of(const World& world);
/// The settings that make these turns again: by their shares, or else by their values.
std::vector<std::pair<std::string, std::string>> settings_for(const std::vector<Draw>& draws, bool by_share);

/// The name of the choice that an entity makes at a place.
std::string choice_name(const World& world, int entity, std::string_view place);
/// Makes a choice from `low` to `high`.
double draw_between(World& world, int entity, std::string_view place, double low, double high, bool whole = false);
/// Makes a choice of any time, or of `kNever`, which has that `chance`.
double draw_pause(World& world, int entity, std::string_view place, double chance);

/// A pause that does not end. It is finite, as every value in a world is.
constexpr double kNever = 1e300;

}  // namespace isqs
