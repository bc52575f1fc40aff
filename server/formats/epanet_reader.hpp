#pragma once

#include <cstddef>
#include <map>
#include <string>

#include "formats/epanet_network.hpp"
#include "formats/epanet_text.hpp"

namespace isqs::epanet {

/// The places of the nodes, or of the links, by ID.
class Ids {
 public:
  /// `noun` is what messages call one of them.
  explicit Ids(std::string_view noun) : noun_(noun) {}

  /// Gives the next place to the ID that begins the line.
  void define(const Line& line);
  bool contains(std::string_view id) const { return places_.contains(id); }
  std::size_t find(const Line& line, std::size_t index) const;

 private:
  std::string_view noun_;
  std::map<std::string, std::size_t, std::less<>> places_;
};

/// The size in SI of the unit that the file gives a link's setting in.
double setting_unit(const Link& link, const Units& units);

/// [OPTIONS] and [TIMES].
Options read_options(Document& document);

/// [STATUS], [CONTROLS] and [RULES], for a network that has its nodes and links.
void read_operation(Document& document, const Ids& nodes, const Ids& links, Network& network);

Result<Network> read_network(const SourceFile& file);

}  // namespace isqs::epanet
