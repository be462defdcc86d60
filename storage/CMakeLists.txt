stet_library(stet_storage FOLDERS ${CMAKE_CURRENT_SOURCE_DIR} PUBLIC stet_os PRIVATE ${ROCKSDB})
