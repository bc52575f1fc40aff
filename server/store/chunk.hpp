#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "store/records.hpp"

namespace isqs {

/// The name under which docs/storage.md describes the layout. Another layout gets another name.
inline constexpr std::string_view kChunkEncoding = "xor-planes-zstd";

/// Packs rows, with NaN for the variables that a shorter row lacks. It is empty if zstd runs out of memory.
std::vector<std::byte> encode_chunk(std::span<const ValueRow> rows, std::size_t variables);

/// Nothing if the data is damaged, or not of that shape.
std::optional<std::vector<ValueRow>> decode_chunk(std::string_view data, std::size_t rows, std::size_t variables);

}  // namespace isqs
