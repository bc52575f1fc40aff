# Writes OUTPUT, a C++ file that holds every file in FOLDER. The assembler reads them, which takes no time.

file(GLOB files RELATIVE ${FOLDER} ${FOLDER}/*)
list(LENGTH files count)
set(code "#include \"net/viewer_files.hpp\"\n\n#include <array>\n\n")
set(table "")
set(number 0)
foreach(file ${files})
  math(EXPR number "${number} + 1")
  file(SIZE ${FOLDER}/${file} size)
  file(SHA1 ${FOLDER}/${file} hash)
  # With the hash in the name, this text changes whenever a file does.
  set(symbol isqs_viewer_${number}_${hash})
  string(APPEND code "asm(R\"(.pushsection .rodata\n${symbol}: .incbin \"${FOLDER}/${file}\"\n.popsection)\");\n")
  string(APPEND code "extern \"C\" __attribute__((visibility(\"hidden\"))) const char ${symbol}[];\n")
  string(APPEND table "      {\"${file}\", {${symbol}, ${size}}},\n")
endforeach()
file(WRITE ${OUTPUT} "${code}
std::span<const isqs::ViewerFile> isqs::viewer_files() {
  static const std::array<ViewerFile, ${count}> kFiles{{
${table}  }};
  return kFiles;
}
")
