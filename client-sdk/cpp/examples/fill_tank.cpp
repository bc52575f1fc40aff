// An agent that fills a tank with primitive actions alone, which is the third method of Erignac, "Interactive
// Semi-Qualitative Simulation" (2000): open the valve, wait to be told that the level is reached, close the valve.

#include <cstdlib>
#include <iostream>
#include <isqs/client.hpp>
#include <string>

namespace {

void fill_tank(const std::string& address, const std::string& level, double speed) {
  // With the controller off its servo-valve stays shut, so the level is in this agent's hands.
  isqs::v1::CreateSessionRequest request;
  request.set_scenario("tank");
  (*request.mutable_settings())["controller.on"] = "false";
  (*request.mutable_settings())["inflow.opening"] = "0";
  isqs::client::Session plant = isqs::client::Client(address).create(request, {.name = "filler"});
  std::cout << "Session " << plant.id() << ": the level is " << plant.sense("tank.level").shown() << ".\n";

  isqs::client::Watch full = plant.when("tank.level >= " + level);
  plant.set("inflow.opening", 1);
  plant.run_in_real_time(speed);
  const isqs::v1::Notice notice = full.next_notice();
  plant.set("inflow.opening", 0);

  plant.pause();
  std::cout << "It reached " << level << " at " << notice.time() << " s.\n"
            << "The valve is shut, and the level is " << plant.sense("tank.level").shown() << ".\n";
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 2 || argc > 4) {
    std::cerr << "Usage: fill_tank HOST:PORT [LEVEL [SPEED]], as in: fill_tank 127.0.0.1:50051 \"1.2 m\" 20\n";
    return 2;
  }
  try {
    fill_tank(argv[1], argc > 2 ? argv[2] : "1.2 m", argc > 3 ? std::strtod(argv[3], nullptr) : 20);
  } catch (const isqs::client::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
