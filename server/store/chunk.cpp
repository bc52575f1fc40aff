#include "store/chunk.hpp"

#include <zstd.h>

#include <bit>
#include <cstdint>
#include <limits>
#include <memory>

namespace isqs {
namespace {

/// The time, the place in the journal, and whether the row comes before the events.
constexpr std::size_t kLeadingColumns = 3;
constexpr std::size_t kBytes = sizeof(double);
/// Far above what the recorder writes, so that a damaged count cannot ask for all of the memory.
constexpr std::size_t kMostCells = std::size_t{1} << 27U;

double cell(const ValueRow& row, std::size_t column) {
  if (column == 0) return row.time;
  if (column == 1) return static_cast<double>(row.journal);
  if (column == 2) return row.before ? 1 : 0;
  const std::size_t variable = column - kLeadingColumns;
  return variable < row.values.size() ? row.values[variable] : std::numeric_limits<double>::quiet_NaN();
}

void set_cell(ValueRow& row, std::size_t column, double value) {
  if (column == 0) {
    row.time = value;
  } else if (column == 1) {
    row.journal = static_cast<std::int64_t>(value);
  } else if (column == 2) {
    row.before = value != 0;
  } else {
    row.values[column - kLeadingColumns] = value;
  }
}

}  // namespace

// A value shares its leading bytes with the one before it. Their difference, sorted by byte, is long runs of zeros.
std::vector<std::byte> encode_chunk(std::span<const ValueRow> rows, std::size_t variables) {
  const std::size_t columns = kLeadingColumns + variables;
  const std::size_t cells = columns * rows.size();
  std::vector<std::uint8_t> planes(cells * kBytes);
  for (std::size_t column = 0, at = 0; column < columns; ++column) {
    std::uint64_t previous = 0;
    for (const ValueRow& row : rows) {
      const auto bits = std::bit_cast<std::uint64_t>(cell(row, column));
      for (std::size_t byte = 0; byte < kBytes; ++byte) planes[byte * cells + at] = (bits ^ previous) >> (8 * byte);
      previous = bits;
      ++at;
    }
  }

  thread_local std::unique_ptr<ZSTD_CCtx, std::size_t (*)(ZSTD_CCtx*)> context(nullptr, &ZSTD_freeCCtx);
  if (!context) context.reset(ZSTD_createCCtx());
  if (!context) return {};
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  std::vector<std::byte> data(ZSTD_compressBound(planes.size()));
  const std::size_t size = ZSTD_compress2(context.get(), data.data(), data.size(), planes.data(), planes.size());
  data.resize(ZSTD_isError(size) != 0 ? 0 : size);
  return data;
}

std::optional<std::vector<ValueRow>> decode_chunk(std::string_view data, std::size_t rows, std::size_t variables) {
  if (rows > kMostCells || variables > kMostCells) return {};
  const std::size_t columns = kLeadingColumns + variables;
  const std::size_t cells = columns * rows;
  if (cells > kMostCells || ZSTD_getFrameContentSize(data.data(), data.size()) != cells * kBytes) return {};
  std::vector<std::uint8_t> planes(cells * kBytes);
  if (ZSTD_decompress(planes.data(), planes.size(), data.data(), data.size()) != planes.size()) return {};

  std::vector<ValueRow> decoded(rows, {.values = std::vector<double>(variables)});
  for (std::size_t column = 0, at = 0; column < columns; ++column) {
    std::uint64_t bits = 0;
    for (ValueRow& row : decoded) {
      for (std::size_t byte = 0; byte < kBytes; ++byte) bits ^= std::uint64_t{planes[byte * cells + at]} << (8 * byte);
      set_cell(row, column, std::bit_cast<double>(bits));
      ++at;
    }
  }
  return decoded;
}

}  // namespace isqs
