#pragma once

#include "actors/attempts/examination.hpp"

namespace stet::actors {

class examiner;

/// The three actors that check what workers bring to a partition's runs, each in its own way, and
/// report back to the run's editor.
///
/// They keep nothing from one result to the next, so a crash loses only the result in hand. One set
/// serves the whole partition because ending an actor wakes CAF's clock thread, which for each
/// result would cost more than examining it.
class examiners {
 public:
  explicit examiners(const node& host);

  void hand_over(delivery input, reply<run::finish> to_editor) const;

 private:
  address<examiner> sub_agent_;
  address<examiner> runner_;
  address<examiner> provider_;
};

}  // namespace stet::actors
