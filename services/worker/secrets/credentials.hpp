#pragma once

#include "os/process.hpp"
#include "services/worker/secrets/mask.hpp"

/// Credentials that no workflow has declared, known by their names.
namespace stet::worker {

/// The variables that are named like credentials, and the credentials within any. One of those goes
/// by `VARIABLE NUMBER=LEAD`, where the lead is the text before it, such as `://ann:`.
os::environment credentials_in(const os::environment& env);

/// Whether a value would not turn up by chance, as `postgres` or `8080` would.
bool is_distinctive(std::string_view credential);

/// Masks a distinctive value wherever it stands, and any other where it follows its name.
void add_credentials(mask& masked, const os::environment& credentials);

}  // namespace stet::worker
