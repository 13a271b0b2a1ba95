#pragma once

#include "wire/model_status.hpp"

namespace drover::cli {

/// The status in the shape that Juju's clients read. What is optional and empty is left out.
Json status_document(const wire::ModelStatus& model);

}  // namespace drover::cli
