#pragma once

#include <functional>
#include <string>

namespace drover::inventory {

class Graph;

constexpr std::string_view model_prefix = "model:";

/// Fills the graph with the hosts of the model that a source names after `model_prefix`.
using ReadModel = std::function<void(const std::string& name, Graph& graph)>;

}  // namespace drover::inventory
