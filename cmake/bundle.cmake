# Writes OUTPUT, a C++ file that holds the text of every .isq file in ROOT/domains and ROOT/scenarios.

set(code "#include \"formats/bundle.hpp\"\n\n#include <array>\n\nnamespace isqs {\n\nusing namespace std::literals;\n")

function(bundle group folder pattern)
  file(GLOB files RELATIVE ${ROOT}/${folder} ${ROOT}/${folder}/${pattern})
  list(LENGTH files count)
  string(APPEND code "\nstd::span<const BundledFile> bundled_${group}() {\n")
  string(APPEND code "  static constexpr std::array<BundledFile, ${count}> kFiles{{\n")
  foreach(file ${files})
    cmake_path(REMOVE_EXTENSION file OUTPUT_VARIABLE name)
    # Escaping every byte means that no text in a file can end its literal.
    file(READ ${ROOT}/${folder}/${file} bytes HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
    string(APPEND code "      {\"${name}\", \"${bytes}\"sv},\n")
  endforeach()
  string(APPEND code "  }};\n  return kFiles;\n}\n")
  set(code "${code}" PARENT_SCOPE)
endfunction()

bundle(domains domains *.isq)
bundle(domain_sections domains */*.isq)
bundle(scenarios scenarios *.isq)
file(WRITE ${OUTPUT} "${code}\n}  // namespace isqs\n")
