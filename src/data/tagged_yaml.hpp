#pragma once

#include "data/value.hpp"

namespace drover::data {

/// YAML that a `Loader` reads back as the same variables: keys keep their order, vaults stay
/// encrypted, and text that only looks like a template is `!unsafe`.
std::string write_tagged_yaml(const Value& value);

}  // namespace drover::data
