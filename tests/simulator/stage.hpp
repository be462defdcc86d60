#pragma once

#include <functional>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "base/units.hpp"

/// A whole cluster in one thread, with its workers and people, all from one seed.
namespace stet::simulator {

using namespace std::chrono_literals;

inline const std::string team = "default";

/// The standard's distributions differ between libraries, and a seed must mean the same everywhere.
class dice {
 public:
  explicit dice(std::uint64_t seed) : chance_(seed) {}

  std::uint64_t below(std::uint64_t count) { return chance_() % count; }
  bool one_in(std::uint64_t count) { return count > 0 && below(count) == 0; }
  duration up_to(duration longest) { return duration(1 + below(longest.count())); }

  template <class Item = std::string>
  Item any_of(const std::vector<Item>& all) {
    return all[below(all.size())];
  }

 private:
  std::mt19937_64 chance_;
};

/// What must hold, whatever the faults.
namespace promise {
inline constexpr std::string_view kept = "nothing acknowledged is lost";
inline constexpr std::string_view proved = "no run is accepted without proof";
inline constexpr std::string_view once = "no effect repeats";
inline constexpr std::string_view owed = "no obligation vanishes";
inline constexpr std::string_view landed = "the log agrees with git";
inline constexpr std::string_view replayed = "replay equals live state";
inline constexpr std::string_view moving = "every run ends or names what it waits for";
}  // namespace promise

/// How often each thing has happened.
using census = std::map<std::string, std::uint64_t, std::less<>>;

/// The clock, the network and chance.
class stage {
 public:
  using job = std::function<void()>;

  stage(std::uint64_t seed, census& seen, bool traces);

  dice chance;
  /// Faults happen only while this lasts.
  bool is_stormy = true;

  time_us now() const { return now_; }
  void move_to(time_us time) { now_ = std::max(now_, time); }

  void after(duration delay, job due);
  /// Again and again, until the simulation ends.
  void every(duration interval, const job& due);
  time_us next_due() const { return agenda_.empty() ? INT64_MAX : agenda_.begin()->first; }
  void do_next();

  /// Takes a message across the network. In a storm it may come late, twice or never, though
  /// `calmer` times less often.
  void carry(const job& arrive, std::uint64_t calmer = 1);
  /// Once in so many times of asking, in a storm.
  bool strikes(std::uint64_t one_in, std::string_view fault);

  std::string new_id() { return cat("q", ++ids_); }
  void count(std::string_view what);

  template <class... Parts>
  void trace(const Parts&... parts) const {
    if (traces_) print(cat(parts...));
  }
  bool traces() const { return traces_; }

  /// The first ends the simulation.
  template <class... Parts>
  void breach(std::string_view promise, const Parts&... how) {
    if (breach_.empty()) breach_ = cat("broke \"", promise, "\": ", how...);
  }
  const std::string& first_breach() const { return breach_; }

 private:
  void print(const std::string& line) const;

  static constexpr time_us dawn = 1'900'000'000'000'000;

  census& seen_;
  const bool traces_;
  /// Each seed has its own weather, so that no fault always hides another.
  const std::uint64_t loss_ = chance.any_of<std::uint64_t>({0, 200, 50, 15});
  const std::uint64_t lateness_ = chance.any_of<std::uint64_t>({0, 200, 50, 15});
  const std::uint64_t repetition_ = chance.any_of<std::uint64_t>({0, 200, 50, 15});
  time_us now_ = dawn;
  std::multimap<time_us, job> agenda_;
  std::uint64_t ids_ = 0;
  std::string breach_;
};

}  // namespace stet::simulator
