#pragma once

#include "data/value.hpp"

namespace drover::modules {

/// Corrects the facts of os-release by the distribution's own files, such as /etc/redhat-release,
/// where Ansible goes by those.
void refine_by_release_files(data::Dict& facts);

}  // namespace drover::modules
