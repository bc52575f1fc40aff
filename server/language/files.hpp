#pragma once

#include <deque>

#include "language/check.hpp"
#include "language/scope.hpp"

namespace isqs::language {

/// Parses a file and all that it imports, each once. The result is in the order of `names.modules`.
std::deque<FileSyntax> read_files(SourceFile main, const SourceLoader& loader, Checker& checker, Program& program,
                                  Namespaces& names);

/// Enters what stands at the top of a file into the program and its tables.
void declare_globals(Checker& checker, Program& program, Namespaces& names, const Module& module,
                     const FileSyntax& file);

/// Normalizes a text, and refuses one that is too long for a `Location`.
Result<void> prepare_source(SourceFile& file, Reason reason);

}  // namespace isqs::language
