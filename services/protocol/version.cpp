#include "services/protocol/version.hpp"

const char* stet::version() { return STET_VERSION; }
