#pragma once

#include "inventory/inventory.hpp"
#include "jinja/templar.hpp"
#include "playbook/play.hpp"

namespace drover::play {

enum class Strategy { linear, free, host_pinned };
enum class Gathering { none, all, missing };

using HostNames = std::vector<std::string>;

/// A play's own keywords, evaluated as it starts.
struct Plan {
  std::string name;
  std::vector<std::string> patterns;
  HostNames hosts;  ///< In the play's order.
  std::vector<HostNames> batches;
  Strategy strategy = Strategy::linear;
  Gathering gathering = Gathering::all;
  std::optional<double> max_fail_percentage;
};

Plan make_plan(const playbook::Play& play, const jinja::Templar& templar,
               const settings::Settings& settings, inventory::Inventory& inventory);

/// Throws `not_supported` for one that only Python has.
Strategy strategy_named(const data::Value& written);

/// `serial` is a count or a percentage, or a list of them whose last repeats.
std::vector<HostNames> split_into_batches(const HostNames& hosts, const data::Value& serial);

}  // namespace drover::play
