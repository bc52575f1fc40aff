#include "cli/interruption.hpp"

namespace isqs {
namespace {

volatile std::sig_atomic_t pressed = 0;

void on_interrupt(int signal) {
  if (pressed != 0) {
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  }
  pressed = 1;
}

}  // namespace

Interruption::Interruption() {
  struct sigaction action{};
  action.sa_handler = on_interrupt;
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, &previous_);
}

Interruption::~Interruption() { sigaction(SIGINT, &previous_, nullptr); }

bool Interruption::take() {
  if (pressed == 0) return false;
  pressed = 0;
  return true;
}

}  // namespace isqs
