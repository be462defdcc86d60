# cmake -DROOT=FOLDER -DNAME=FUNCTION -P embed.cmake -- FILES: writes FUNCTION.cpp, for
# services/protocol/embedded.hpp.
set(entries "")
math(EXPR last "${CMAKE_ARGC} - 1")
foreach(at RANGE 6 ${last})
  file(RELATIVE_PATH name ${ROOT} ${CMAKE_ARGV${at}})
  file(READ ${CMAKE_ARGV${at}} bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  string(APPEND entries "      {\"${name}\", \"${bytes}\"sv},\n")
endforeach()
file(WRITE ${NAME}.cpp "#include \"services/protocol/embedded.hpp\"

const std::map<std::string_view, std::string_view>& stet::${NAME}() {
  using namespace std::string_view_literals;
  static const std::map<std::string_view, std::string_view> all = {
${entries}  };
  return all;
}
")
