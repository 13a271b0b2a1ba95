#pragma once

#include "modules/module.hpp"

namespace drover::modules {

/// Every native module.
const Catalog& catalog();

/// Null if there is no native module of this short name.
const Module* find_module(std::string_view name);

/// "ansible.posix.sysctl" is "sysctl". A name that means no native module stays as it is.
std::string short_name(const std::string& name);

}  // namespace drover::modules
