stet_library(stet_os
  SOURCES files.cpp keeper.cpp latch.cpp memory.cpp process.cpp socket.cpp system.cpp thread_pool.cpp
  PUBLIC stet_base)

stet_library(stet_tls
  SOURCES tls.cpp
  PUBLIC stet_os
  PRIVATE OpenSSL::SSL)

stet_library(stet_http_client
  SOURCES http_client.cpp
  PUBLIC stet_os
  PRIVATE CURL::libcurl)
