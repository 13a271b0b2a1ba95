#pragma once

#include <functional>

#include "data/value.hpp"

namespace drover::modules {

// An async job is a process of its own, and a JSON file, named after its id, that holds its state.

/// The folder given, or else $ANSIBLE_ASYNC_DIR, or else ~/.ansible_async.
std::string jobs_folder(const data::Value& given);

/// Returns at once, with the job's id. The work is killed if it takes longer than `seconds`.
data::Dict start_job(const std::string& folder, int seconds,
                     const std::function<data::Dict()>& work);

}  // namespace drover::modules
