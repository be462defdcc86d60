stet_library(stet_base FOLDERS ${CMAKE_CURRENT_SOURCE_DIR} PRIVATE OpenSSL::Crypto)
