file(GLOB embedded CONFIGURE_DEPENDS cli/commands/init/starters/*.yaml mcp/tools.yaml terminal/programs.yaml
  ${PROJECT_SOURCE_DIR}/schemas/workflow.schema.json)
add_custom_command(OUTPUT embedded_files.cpp
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DNAME=embedded_files
    -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake -- ${embedded}
  DEPENDS ${embedded} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)

set(console ${CMAKE_CURRENT_BINARY_DIR}/console)
file(GLOB_RECURSE console_sources CONFIGURE_DEPENDS
  console/web/src/* console/web/static/* ${PROJECT_SOURCE_DIR}/schemas/*.proto)
add_custom_command(OUTPUT console_files.cpp
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/console/build ${console}
  COMMAND ${CMAKE_COMMAND} -DROOT=${console} -DNAME=console_files
    -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake --
    ${console}/index.html ${console}/console.js ${console}/console.css ${console}/icon.svg
  DEPENDS ${console_sources} console/build console/prepare console/web/package-lock.json
    console/web/tsconfig.json ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
stet_library(stet_console SOURCES console_files.cpp)

stet_library(stet_protocol FOLDERS protocol SOURCES embedded_files.cpp PUBLIC stet_core stet_os)
stet_library(stet_narration FOLDERS narration PUBLIC stet_core)
stet_library(stet_api FOLDERS api
  PUBLIC stet_actors stet_narration stet_protocol
  PRIVATE stet_console Boost::headers OpenSSL::SSL ${CCTZ} ${CJOSE})
stet_library(stet_server FOLDERS server PUBLIC stet_api)
stet_library(stet_client FOLDERS client PUBLIC stet_protocol PRIVATE Boost::headers)
stet_library(stet_audit FOLDERS audit PUBLIC stet_client stet_formats PRIVATE OpenSSL::Crypto)
stet_library(stet_console_proxy SOURCES console/proxy.cpp PRIVATE stet_api stet_client)
stet_library(stet_workspace FOLDERS workspace PUBLIC stet_client)
stet_library(stet_terminal FOLDERS terminal PUBLIC stet_client stet_formats)
stet_library(stet_worker FOLDERS worker PUBLIC stet_workspace stet_terminal)
stet_library(stet_cli FOLDERS cli mcp
  PRIVATE stet_audit stet_console_proxy stet_server stet_worker stet_allocator CLI11::CLI11)
stet_compile_quickly(stet_narration stet_cli)

add_executable(stet cli/main.cpp)
stet_target(stet)
target_link_libraries(stet PRIVATE stet_cli)
set_source_files_properties(protocol/version.cpp PROPERTIES
  COMPILE_DEFINITIONS STET_VERSION="${PROJECT_VERSION}")
