stet_library(stet_os
  SOURCES files.cpp latch.cpp process.cpp socket.cpp system.cpp thread_pool.cpp
  PUBLIC stet_base)
