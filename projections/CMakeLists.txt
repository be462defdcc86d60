stet_library(stet_projections FOLDERS ${CMAKE_CURRENT_SOURCE_DIR} PUBLIC stet_core stet_events)
