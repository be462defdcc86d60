#pragma once

#include "os/process.hpp"
#include "services/worker/secrets/mask.hpp"

/// Credentials that no workflow has declared, known by their names.
namespace stet::worker {

/// The variables that are named like credentials, and the credentials within any. One of those goes
/// by `VARIABLE NUMBER=LEAD`, where the lead is the text before it, such as `://ann:`.
os::environment credentials_in(const os::environment& env);

/// A secret less the lines that any text may have: short ones, and a key's `-----BEGIN KEY-----`.
/// One that has no other lines is returned whole.
std::string telling_lines(const std::string& secret);

/// Masks a value wherever it stands or, if it could turn up by chance, where it follows its name.
void add_credentials(mask& masked, const os::environment& credentials);

}  // namespace stet::worker
