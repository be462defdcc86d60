#pragma once

#include "actors/examination.hpp"
#include "core/evidence/health.hpp"

namespace stet::actors {

/// Holds one piece of evidence against what was measured before it: on the base, or in earlier
/// runs. On the base itself it only stores what later evidence will be held against. It may block.
class comparing {
 public:
  comparing(const node& on, const delivery& given, const evidence::source& of, packer& packing)
      : node_(on), given_(given), of_(of), packing_(packing) {}

  status keep_cases(const evidence::reading& read, evidence::examination& seen, v1::Evidence& made);

  /// `made` must have its findings.
  status compare(const evidence::reading& read, const evidence::samples& metrics,
                 v1::Evidence& made);

 private:
  bool is_on_base() const { return given_.attempt().visit() == 0; }

  /// These fill in the comparison's account of the choice, and give the baseline's samples.
  std::optional<v1::Payload> choose_base(v1::Evidence& made) const;
  result<std::optional<v1::Payload>> choose_run(v1::Evidence& made) const;

  const node& node_;
  const delivery& given_;
  const evidence::source& of_;
  packer& packing_;
};

}  // namespace stet::actors
