#pragma once

// Flags about an application's units: how many, where, with what, and how a change reaches them.

#include "charm/bundle.hpp"
#include "cli/command.hpp"
#include "wire/constraints.hpp"

namespace drover::cli {

Flag num_units_flag();
Flag to_flag();

/// The machines that `--to` names, for the first of `count` units.
std::vector<std::string> placement_of(const Arguments& arguments, int count,
                                      const charm::PoolNames& pool = {});

Flag constraints_flag();
wire::Constraints constraints_of(const Arguments& arguments);

Flag storage_flag();
Flag attach_storage_flag();

/// Reads "NAME" or "NAME=SIZE,COUNT".
wire::StorageRequests storage_requests(const std::vector<std::string>& pairs);

Flag batch_flag();
Flag rollback_flag();

}  // namespace drover::cli
