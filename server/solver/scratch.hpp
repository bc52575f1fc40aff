#pragma once

namespace isqs {

/// Room to work in, which holds nothing between uses. A copy starts without it.
template <class Room>
struct Scratch : Room {
  Scratch() = default;
  Scratch(const Scratch& /*original*/) : Room() {}
  Scratch(Scratch&&) noexcept = default;
  Scratch& operator=(Scratch other) noexcept {
    Room::operator=(static_cast<Room&&>(other));
    return *this;
  }
  ~Scratch() = default;
};

}  // namespace isqs
