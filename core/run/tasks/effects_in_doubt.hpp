#pragma once

#include "core/run/state.hpp"

/// Effects that may have happened in an earlier child, or in a fork's source (docs/people.md). A
/// doubt goes down to every later child, and the one that has such a task asks a person before it
/// starts that.
namespace stet::run {

/// For both `file` and `task`: every effect of every child.
inline constexpr std::string_view any_effect = "*";

bool is_same_effect(const v1::Doubt& left, const v1::Doubt& right);

/// The doubt about one of the run's own tasks, or null.
const v1::Doubt* doubt_about(const state& run, std::string_view task);

/// The doubts that the child of a task, or of an element, inherits.
std::vector<v1::Doubt> doubts_for_child(const state& run, const std::string& task);

/// Whether a child that the run no longer waits for has yet to tell what became of its effects. No
/// other starts until then.
bool has_unstopped_child(const state& run);
bool is_unstopped(const state& run, const std::string& child);

/// The doubts that a child has raised and settled, which it tells its parent when it ends.
v1::ChildStopped stop_of(const state& run);

/// The effects that a run began, or came to doubt, from this place of its history on.
std::vector<v1::Doubt> doubts_after(const std::vector<v1::Event>& history, std::size_t cut);

v1::Doubt make_doubt(std::string_view file, std::string_view task);

}  // namespace stet::run
