#pragma once

// A model's status for people.

#include "wire/model_status.hpp"

namespace drover::cli {

struct StatusStyle {
  bool with_relations = false;
  bool with_colour = false;
};

std::string status_tables(const wire::ModelStatus& model, StatusStyle style);

/// What `up` ends with: the units that still want something, and where the exposed ones answer.
std::string settled_summary(const wire::ModelStatus& model);

/// A line for each of the model's notes.
std::string notes_text(const wire::ModelStatus& model);

}  // namespace drover::cli
