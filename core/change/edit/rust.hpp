#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

namespace stet::change {

/// A Rust file, whose tests lie beside its code. Only its top-level items are told apart.
struct rust_file {
  std::string code;
  /// The items that exist only under `cargo test`.
  std::string tests;
  /// Each `mod NAME;` of the code, with its attributes; and the names of those among the tests.
  std::map<std::string, std::string> modules;
  std::set<std::string> test_modules;
};

rust_file split_rust(std::string_view text);

/// The name by which `mod` declares a file.
std::string rust_module_of(std::string_view path);

}  // namespace stet::change
