# Run as a script: writes OUTPUT, a C file that holds FILES as the embedded_file table SYMBOL.
set(arrays "")
set(table "")
set(index 0)
foreach(path IN LISTS FILES)
  file(RELATIVE_PATH name "${ROOT}" "${path}")
  file(READ "${path}" bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  string(APPEND arrays "static const unsigned char file${index}[] = {${bytes}0};\n")
  string(APPEND table "    {\"${name}\", (const char *)file${index}, sizeof file${index} - 1},\n")
  math(EXPR index "${index} + 1")
endforeach()
file(WRITE "${OUTPUT}"
  "#include \"base/embedded.h\"\n${arrays}const embedded_file ${SYMBOL}[] = {\n${table}    {0}};\n")
