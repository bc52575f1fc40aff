#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "schematic/geometry.hpp"
#include "schematic/scene.hpp"

// A picture of a plant as plain data. proto/isqs/v1/schematic.proto says what each field means.
namespace isqs::schematic {

struct Binding {
  enum class Effect : std::uint8_t { kOpacity = 1, kTurn, kMoveX, kMoveY, kScaleX, kScaleY, kSpin, kFlow, kText };

  Effect effect = Effect::kOpacity;
  std::string variable;
  std::string mode;
  double low = 0;
  double high = 1;
  double from = 0;
  double to = 1;
  Point origin;

  auto operator<=>(const Binding&) const = default;
};

struct Shape {
  std::string path;  ///< Empty for a text.
  std::string text;
  Point at;
  double size = 0;
  std::string stroke;
  std::string fill;
  double width = 0;
  bool dashed = false;
  std::vector<Binding> bindings;

  auto operator<=>(const Shape&) const = default;
};

struct Pin {
  std::string port;
  Point at;
  double heading = 0;

  auto operator<=>(const Pin&) const = default;
};

struct Symbol {
  Box box;
  std::vector<Shape> shapes;
  std::vector<Pin> pins;
  std::string handle;
  bool springs_back = false;

  auto operator<=>(const Symbol&) const = default;
};

struct Figure {
  std::string part;  ///< Empty for what the scenario itself draws.
  int symbol = 0;
  Pose pose;
  std::string caption;
  Point caption_at;
  std::vector<Point> course;
  std::optional<Binding> flow;
};

struct Run {
  std::vector<Point> points;
  std::string port;
  std::optional<Binding> flow;
};

struct Wire {
  std::vector<std::string> ports;
  std::string connector;
  std::string stroke;
  double width = 0;
  std::vector<Run> runs;
  std::vector<Point> dots;
};

struct Drawing {
  Box box;
  std::vector<Symbol> symbols;
  std::vector<Figure> figures;
  std::vector<Wire> wires;
  std::map<std::string, int> processes;
  std::map<std::string, int> palette;
  bool map = false;
  std::vector<Form> scene;
};

constexpr double kCaptionSize = 11;

}  // namespace isqs::schematic
