set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})

file(GLOB protos CONFIGURE_DEPENDS stet/v1/*.proto)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${protos})
include(${PROJECT_SOURCE_DIR}/cmake/list_schemas.cmake)
stet_list_events(stet/v1/events.proto ${generated}/stet/v1/events.inc)
stet_list_methods("${protos}" ${generated}/stet/v1/methods.inc)

foreach(proto IN LISTS protos)
  cmake_path(GET proto STEM name)
  set(made ${generated}/stet/v1/${name}.pb.cc ${generated}/stet/v1/${name}.pb.h)
  add_custom_command(
    OUTPUT ${made}
    COMMAND protobuf::protoc -I ${CMAKE_CURRENT_SOURCE_DIR} --cpp_out ${generated} ${proto}
    DEPENDS ${proto})
  list(APPEND sources ${made})
endforeach()
add_custom_target(stet_generate DEPENDS ${sources})

add_library(stet_schemas STATIC ${sources})
add_dependencies(stet_schemas stet_generate)
target_include_directories(stet_schemas SYSTEM PUBLIC ${generated})
target_link_libraries(stet_schemas PUBLIC protobuf::libprotobuf Threads::Threads)

# Every target shares this one precompiled header.
file(CONFIGURE OUTPUT ${generated}/headers.cpp CONTENT "")
add_library(stet_headers OBJECT ${generated}/headers.cpp)
target_link_libraries(stet_headers PUBLIC stet_schemas)
target_precompile_headers(stet_headers PRIVATE precompiled.hpp)
