#include "session/packed_array.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <span>

#include "world/gauge.hpp"

namespace isqs {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr double kNoValue = std::numeric_limits<double>::quiet_NaN();

/// Whether its value is in cells of its own, whatever the modes.
bool is_stored(const Layout& layout, const Layout::Entry& entry) {
  const Member::Kind kind = entry.declaration->kind;
  return kind != Member::Kind::kLet && kind != Member::Kind::kSensor &&
         PackedArray::can_hold(entry.declaration->type) && layout.items[entry.items.front()].scope == 0;
}

/// Returns false if the value must be worked out instead.
bool read_cells(const World& world, Gauge& gauge, std::span<const int> cells, std::span<double> row) {
  for (std::size_t element = 0; element < cells.size(); ++element) {
    const Cell& cell = world.cells[cells[element]];
    if (cell.has(Cell::kMoving)) return false;
    // Adding zero turns -0 into 0.
    row[element] = (cell.has(Cell::kLive) ? gauge.read(cells[element], 0) : cell.value()) + 0.0;
    if (!std::isfinite(row[element])) return false;
  }
  return !cells.empty();
}

template <class Number>
std::string bytes_of(const std::vector<double>& numbers) {
  constexpr double kLargest = std::numeric_limits<Number>::max();
  std::string bytes(numbers.size() * sizeof(Number), '\0');
  for (std::size_t index = 0; index < numbers.size(); ++index) {
    const auto number = static_cast<Number>(std::clamp(numbers[index], -kLargest, kLargest));
    std::memcpy(&bytes[index * sizeof(Number)], &number, sizeof(Number));
  }
  return bytes;
}

}  // namespace

void PackedArray::set_rows(const Simulation& simulation, std::vector<Row> rows, std::uint64_t revision) {
  if (listed_ == 0 || !std::ranges::equal(rows, rows_, {}, &Row::part, &Row::part)) listed_ = changed_ = revision;
  rows_ = std::move(rows);
  read_ = 0;
  cells_.clear();
  starts_ = {0};
  const World& world = simulation.world();
  for (const Row& row : rows_) {
    const Entity& owner = world.entities[entity_of(world, static_cast<double>(row.variable.owner))];
    const Layout::Entry& entry = owner.layout->entries[row.variable.entry];
    size_ = std::max(size_, entry.declaration->type.size);
    if (is_stored(*owner.layout, entry)) {
      const auto cells = std::span(owner.cells).subspan(entry.offset, entry.size);
      cells_.insert(cells_.end(), cells.begin(), cells.end());
      if (entry.is_vector) size_ = std::max(size_, entry.size);
    }
    starts_.push_back(cells_.size());
  }
}

bool PackedArray::fill(const Simulation& simulation, std::vector<double>& numbers) {
  const World& world = simulation.world();
  Gauge gauge(world, world.time);
  const auto width = static_cast<std::size_t>(std::max(size_, 1));
  numbers.assign(rows_.size() * width, kNoValue);
  for (std::size_t index = 0; index < rows_.size(); ++index) {
    const std::span<double> row = std::span(numbers).subspan(index * width, width);
    const auto cells = std::span(cells_).subspan(starts_[index], starts_[index + 1] - starts_[index]);
    if (read_cells(world, gauge, cells, row)) continue;
    const Reading reading = simulation.read(rows_[index].variable, world.time);
    if (reading.numbers.size() > width) {
      size_ = static_cast<int>(reading.numbers.size());
      return false;
    }
    std::ranges::fill(row, kNoValue);
    std::ranges::copy(reading.numbers, row.begin());
  }
  return true;
}

void PackedArray::read(const Simulation& simulation, std::uint64_t revision) {
  if (std::exchange(read_, revision) == revision) return;
  std::vector<double> numbers;
  while (!fill(simulation, numbers)) changed_ = revision;
  const auto bits = [](double number) { return std::bit_cast<std::uint64_t>(number); };
  if (!std::ranges::equal(numbers, numbers_, {}, bits, bits)) changed_ = revision;
  numbers_ = std::move(numbers);
}

v1::Array PackedArray::message(std::uint64_t after, bool single_precision) const {
  v1::Array array;
  array.set_new_rows(listed_ > after);
  if (array.new_rows()) {
    for (const Row& row : rows_) array.add_parts(row.part);
  }
  array.set_size(size_);
  if (single_precision) {
    array.set_floats(bytes_of<float>(numbers_));
  } else {
    array.set_doubles(bytes_of<double>(numbers_));
  }
  return array;
}

}  // namespace isqs
