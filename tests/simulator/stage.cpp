#include "tests/simulator/stage.hpp"

#include <iostream>

namespace stet::simulator {

stage::stage(std::uint64_t seed, census& seen, bool traces)
    : chance(seed), seen_(seen), traces_(traces) {}

void stage::after(duration delay, job due) { agenda_.emplace(later(now_, delay), std::move(due)); }

void stage::every(duration interval, const job& due) {
  after(interval, [this, interval, due] {
    every(interval, due);
    due();
  });
}

void stage::do_next() { agenda_.extract(agenda_.begin()).mapped()(); }

void stage::carry(const job& arrive, std::uint64_t calmer) {
  if (strikes(loss_ * calmer, "message lost")) return;
  if (strikes(repetition_ * calmer, "message repeated")) after(chance.up_to(1s), arrive);
  const bool is_late = strikes(lateness_ * calmer, "message late");
  after(chance.up_to(is_late ? duration(3s) : duration(2ms)), arrive);
}

bool stage::strikes(std::uint64_t one_in, std::string_view fault) {
  if (!is_stormy || !chance.one_in(one_in)) return false;
  count(fault);
  trace(fault);
  return true;
}

void stage::count(std::string_view what) {
  const auto known = seen_.find(what);
  ++(known != seen_.end() ? known->second : seen_[std::string(what)]);
}

void stage::print(const std::string& line) const {
  std::cout << (now_ - dawn) / 1000 << " ms  " << line << '\n';
}

}  // namespace stet::simulator
