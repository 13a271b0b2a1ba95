#pragma once

#include "charm/archive.hpp"
#include "cli/calls/connection.hpp"

namespace drover::cli {

/// Files, by the resource's name.
using ResourceFiles = std::map<std::string, fs::path>;

/// A charm or a role. Refuses a name on Charmhub, saying what to do instead. `application` may be
/// empty.
charm::Archive load_local_charm(const Invocation& call, const std::string& given,
                                const std::string& application);

/// Sends the charm, unless the model has it.
Task<void> upload_charm(Connection& model, const charm::Archive& charm);

Flag resource_flag();

/// Reads NAME=FILE pairs, and checks them against the charm if there is one.
ResourceFiles resource_files(const std::vector<std::string>& pairs,
                             const charm::Metadata* metadata);

Task<void> upload_resources(Connection& model, std::string application, ResourceFiles files);

}  // namespace drover::cli
