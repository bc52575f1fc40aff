// Starts a server, takes the pipe out of `pipeline`, and prints the flow that there was, as CSV.

#include <iostream>
#include <isqs/server.hpp>

int main() try {
  const isqs::client::Server server;
  isqs::client::Session plant = server.client().create("pipeline", {.role = "trainee"});
  plant.finish(plant.execute("wait 10 s; close(inlet); close(outlet); disconnect pipe"));
  std::cerr << plant.ask("state pipe").text();
  const isqs::client::Trace trace = plant.trace({"flow"});

  std::cout << "time,flow\n";
  for (std::size_t i = 0; i < trace.time.size(); ++i) std::cout << trace.time[i] << ',' << trace["flow"][i] << '\n';
  return plant.read("score") > 0 ? 0 : 1;
} catch (const isqs::client::Error& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
