#include "os/memory.hpp"

#include <cstddef>

// Weak, since a sanitizer's build has no jemalloc.
extern "C" [[gnu::weak]] int mallctl(const char* name, void* old, std::size_t* old_size,
                                     void* wanted, std::size_t wanted_size);

namespace stet::os {

void return_memory_when_idle() {
  bool is_on = true;
  if (mallctl != nullptr) mallctl("background_thread", nullptr, nullptr, &is_on, sizeof is_on);
}

}  // namespace stet::os
