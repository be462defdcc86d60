#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>

namespace stet {

/// Connect's error codes, so that an error crosses the API unchanged.
enum class errc : std::uint8_t {
  invalid_argument,
  not_found,
  already_exists,
  permission_denied,
  resource_exhausted,
  failed_precondition,
  unimplemented,
  internal,
  unavailable,
  data_loss,
  unauthenticated,
};

std::string_view name_of(errc code);
std::optional<errc> errc_named(std::string_view name);

/// The message names the cause and, where there is one, the remedy.
struct error {
  errc code = errc::internal;
  std::string message;
};

/// A value or the error that took its place.
template <class T>
class [[nodiscard]] result {
 public:
  template <class From = T>
    requires std::is_convertible_v<From, T>
  result(From&& made) : held_(std::in_place_index<0>, std::forward<From>(made)) {}
  result(error failure) : held_(std::in_place_index<1>, std::move(failure)) {}

  explicit operator bool() const { return held_.index() == 0; }
  T& operator*() & { return std::get<0>(held_); }
  const T& operator*() const& { return std::get<0>(held_); }
  T operator*() && { return std::get<0>(std::move(held_)); }
  T* operator->() { return &std::get<0>(held_); }
  const T* operator->() const { return &std::get<0>(held_); }
  const error& failure() const { return std::get<1>(held_); }

 private:
  std::variant<T, error> held_;
};

template <>
class [[nodiscard]] result<void> {
 public:
  result() = default;
  result(error failure) : failed_(true), failure_(std::move(failure)) {}

  explicit operator bool() const { return !failed_; }
  void operator*() const {}
  const error& failure() const { return failure_; }

 private:
  bool failed_ = false;
  error failure_;
};

using status = result<void>;

/// Marks a result as dropped on purpose.
template <class T>
void best_effort(const result<T>& /*ignored*/) {}

/// Gives the value of a result, or returns its error from the enclosing function.
#define STET_TRY(...)                             \
  __extension__({                                 \
    auto stet_tried = (__VA_ARGS__);              \
    if (!stet_tried) return stet_tried.failure(); \
    *std::move(stet_tried);                       \
  })

}  // namespace stet
