#pragma once

#include "wire/model_status.hpp"

namespace drover::cli {

/// The part of the model that the patterns match, by the name of an application, unit or machine,
/// with `*` as in a shell. A unit brings its application, its machine and its principal along. With
/// no patterns it is the whole model. Throws `not_found` for a pattern that matches nothing.
wire::ModelStatus filter_status(wire::ModelStatus model, const std::vector<std::string>& patterns);

}  // namespace drover::cli
