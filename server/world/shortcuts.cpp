#include "world/shortcuts.hpp"

#include "world/locator.hpp"
#include "world/unison/roster.hpp"

namespace isqs {

void Shortcuts::pass_on(int id, const Cell& cell) const {
  if (locators) note_moved(*locators, id);
  if (rosters && cell.declaration != nullptr) rosters->note_edit(*cell.declaration);
}

void Shortcuts::note_restart() const {
  if (locators) forget_what_moves(*locators);
}

}  // namespace isqs
