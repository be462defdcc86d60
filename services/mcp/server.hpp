#pragma once

#include <functional>

#include "services/mcp/tools.hpp"

/// The Model Context Protocol over standard input and output: JSON-RPC, a message a line.
namespace stet::mcp {

/// Answers requests from standard input until that ends, refusing any of over `longest` bytes.
/// `write` gets each response, from any thread but one at a time.
void serve_stdio(tool_set tools, std::uint64_t longest, std::function<void(const value&)> write);

}  // namespace stet::mcp
