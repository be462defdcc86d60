stet_library(stet_os FOLDERS ${CMAKE_CURRENT_SOURCE_DIR} PUBLIC stet_base PRIVATE CURL::libcurl OpenSSL::SSL)
