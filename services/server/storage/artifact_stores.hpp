#pragma once

#include <memory>
#include <string>

#include "services/protocol/home.hpp"
#include "stet/v1/log.pb.h"
#include "storage/artifact_store.hpp"

/// A log names artifacts by digest alone, so all who serve it must keep to one store.
namespace stet::server {

/// `place` is a folder's full path, an `s3://` URL, or empty for the home's own store.
result<std::unique_ptr<storage::artifact_store>> open_store(const home& home,
                                                            const std::string& place);

/// Makes `place` the home's own store from now on, unless it has used another.
status tie_to_store(const home& home, const std::string& place);

/// The node that founds a cluster's log leaves a mark in its store, which every node looks for.
status mark_store(storage::artifact_store& store, const v1::LogLayout& log);
status check_mark(storage::artifact_store& store, const v1::LogLayout& log);

}  // namespace stet::server
