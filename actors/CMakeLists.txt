stet_library(stet_actors FOLDERS ${CMAKE_CURRENT_SOURCE_DIR} PUBLIC stet_projections stet_formats
  PRIVATE ${CAF_CORE})
