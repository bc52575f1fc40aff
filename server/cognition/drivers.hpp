#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "world/history.hpp"

namespace isqs {

/// Something that has an influence on a variable through the equations in force.
struct Driver {
  enum class Kind : std::uint8_t {
    kCell,     ///< A setting, a mode, a joint, or a variable that the equations compare.
    kPart,     ///< A part that drives it with no setting to show for that.
    kProcess,  ///< Likewise a process.
  };

  Kind kind = Kind::kCell;
  int cell = kNone;
  int part = kNone;              ///< Whose equations it enters.
  std::optional<double> effect;  ///< Where it can be measured: the change in the variable that is owed to it.
  double weight = 0;             ///< For ranking, in the variable's unit.
  std::shared_ptr<const Change> last;
  std::vector<int> through;  ///< The parts between it and the variable.
};

struct Drivers {
  std::vector<Driver> strongest;  ///< In order. The latest changes are among them, however weak.
  int others = 0;                 ///< How many more there are.
  double total = 0;               ///< Of the sizes of all effects.
  std::vector<int> loop;          ///< The parts whose equations both decide the variable and depend on it.
  bool loop_has_store = false;
  std::vector<int> stores;             ///< The cells whose earlier values still show in it, most first.
  std::shared_ptr<const Change> last;  ///< The latest change to any driver.
  bool is_trapped = false;             ///< It is stored, and nothing feeds or drains it.
};

/// Of a variable that is solved for, by linearising its island. Nothing if that has no solution to linearise.
std::optional<Drivers> find_drivers(const World& world, int cell, int most);

}  // namespace isqs
