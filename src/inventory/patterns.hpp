#pragma once

#include "inventory/graph.hpp"
#include "settings/settings.hpp"

namespace drover::inventory {

/// "web:&prod:!web3" or "web,db", as its terms.
std::vector<std::string> split_pattern(const std::string& pattern);

/// The hosts of the plain terms, less those outside a `&` term or inside a `!` term. A term is a
/// host, a group or a glob, perhaps with a subscript; or `~` and a regular expression.
std::vector<std::string> match_terms(const Graph& graph, const std::vector<std::string>& terms,
                                     const settings::Settings& settings, const data::Warn& warn);

}  // namespace drover::inventory
