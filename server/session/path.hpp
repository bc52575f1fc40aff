#pragma once

#include <string_view>

namespace isqs {

/// Whether the text is a path and nothing more, such as `pipe.a` or `link["P-7"].closed`. Such text can be put into
/// a statement without changing what kind of statement that is.
bool is_path(std::string_view text);

/// Whether `path` is `whole`, or names something in it.
bool is_within(std::string_view path, std::string_view whole);

}  // namespace isqs
