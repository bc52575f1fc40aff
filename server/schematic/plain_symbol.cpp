#include "schematic/plain_symbol.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "schematic/path_data.hpp"

namespace isqs::schematic {
namespace {

constexpr double kLetters = 9;
constexpr double kPortLetters = 7;
constexpr double kRow = 2 * kPitch;

}  // namespace

Symbol plain_symbol(const std::string& type, const std::vector<std::string>& ports) {
  const int count = static_cast<int>(ports.size());
  const int rows = (count + 1) / 2;
  // Two ports tell themselves apart by their sides.
  const bool named = count > 2;
  double margin = 0;
  for (const std::string& port : ports)
    margin = std::max(margin, named ? bounds_of(port, {}, kPortLetters).width() + 4 : 0);
  const double half = std::max(kRow, std::ceil((bounds_of(type, {}, kLetters).right + margin + 4) / kPitch) * kPitch);
  const Box body = Box::around({}, 2 * half, std::max(rows, 1) * kRow + kPitch);
  Symbol symbol{.box = body};
  symbol.shapes.push_back({.path = path_data(rectangle(body, 3)), .stroke = "ink", .fill = "paper", .width = 1.5});
  symbol.shapes.push_back({.text = type, .size = kLetters, .stroke = "ink"});
  for (int i = 0; i < count; ++i) {
    const double sign = i < rows ? -1 : 1;
    const Point at{sign * half, (i % rows - (rows - 1) / 2.0) * kRow};
    symbol.pins.push_back({ports[i], at, i < rows ? 180.0 : 0.0});
    if (!named) continue;
    const double inset = bounds_of(ports[i], {}, kPortLetters).right + 3;
    symbol.shapes.push_back(
        {.text = ports[i], .at = {at.x - sign * inset, at.y}, .size = kPortLetters, .stroke = "muted"});
  }
  return symbol;
}

Pin spare_pin(std::string name, const Box& box, const std::vector<Pin>& others, int side) {
  const Box edge = box.empty() ? Box::around({}, 0, 0) : box;
  const Point middle{snapped(edge.middle().x), snapped(edge.middle().y)};
  for (int attempt = 0;; ++attempt) {
    const int tried = std::array{side, 3, 1, (side + 2) % 4}[attempt % 4];
    const int round = attempt / 4;
    const int places = (round + 1) / 2;
    const double along = kPitch * places * (round % 2 == 0 ? -1 : 1);
    const Point at = tried % 2 == 0 ? Point{tried == 0 ? edge.right : edge.left, middle.y + along}
                                    : Point{middle.x + along, tried == 1 ? edge.bottom : edge.top};
    const auto in_line = [&](const Pin& other) {
      return side_of(other.heading) == tried &&
             std::fabs(tried % 2 == 0 ? other.at.y - at.y : other.at.x - at.x) < kPitch;
    };
    if (std::ranges::none_of(others, in_line)) return {std::move(name), at, 90.0 * tried};
  }
}

}  // namespace isqs::schematic
