# Writes OUTPUT, a C++ file that holds the text of every .isq file in ROOT/domains and ROOT/scenarios.

set(code "#include \"formats/bundle.hpp\"\n\n#include <array>\n\nnamespace isqs {\n\nusing namespace std::literals;\n")
foreach(folder domains scenarios)
  file(GLOB files ${ROOT}/${folder}/*.isq)
  list(LENGTH files count)
  string(APPEND code "\nstd::span<const BundledFile> bundled_${folder}() {\n")
  string(APPEND code "  static constexpr std::array<BundledFile, ${count}> kFiles{{\n")
  foreach(file ${files})
    cmake_path(GET file STEM name)
    # Escaping every byte means that no text in a file can end its literal.
    file(READ ${file} bytes HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
    string(APPEND code "      {\"${name}\", \"${bytes}\"sv},\n")
  endforeach()
  string(APPEND code "  }};\n  return kFiles;\n}\n")
endforeach()
file(WRITE ${OUTPUT} "${code}\n}  // namespace isqs\n")
