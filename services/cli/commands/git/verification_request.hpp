#pragma once

#include "services/cli/start/start_request.hpp"
#include "services/workspace/repository.hpp"

namespace stet::cli {

/// What a verification is about, in commits.
struct verification_plan {
  /// The commit whose stet.yaml sets the terms, and what the user calls it.
  std::string terms;
  std::string terms_name;
  std::string base;
  /// Empty for the working tree.
  std::string proposal;
  /// For those inputs that the workflow has, and the options do not give.
  value::map inputs;
};

/// Stores the two trees and the workflow, and returns the request that starts the verification.
result<v1::StartRequest> prepare_verification(client::client& api, start_options options,
                                              const workspace::repository& home,
                                              const verification_plan& plan);

}  // namespace stet::cli
