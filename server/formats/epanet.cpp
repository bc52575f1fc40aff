#include "formats/epanet.hpp"

#include "formats/epanet_reader.hpp"
#include "formats/epanet_writer.hpp"

namespace isqs {

Result<std::string> epanet_to_isq(const SourceFile& file) {
  const Result<epanet::Network> network = epanet::read_network(file);
  if (!network) return network.error();
  return epanet::write_scenario(*network);
}

}  // namespace isqs
