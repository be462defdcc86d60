stet_library(stet_base
  SOURCES digest.cpp limits.cpp result.cpp text.cpp units.cpp words.cpp
  PRIVATE OpenSSL::Crypto)
