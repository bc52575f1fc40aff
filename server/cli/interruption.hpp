#pragma once

#include <csignal>

namespace isqs {

/// While one exists, Ctrl-C sets a flag, so that a command can end tidily. A second one, before the flag has been
/// taken, ends the program.
class Interruption {
 public:
  Interruption();
  ~Interruption();
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;

  /// Whether Ctrl-C was pressed since the last call.
  bool take();

 private:
  struct sigaction previous_{};
};

}  // namespace isqs
