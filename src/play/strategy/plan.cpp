#include "play/strategy/plan.hpp"

#include <algorithm>
#include <random>

#include "base/text.hpp"
#include "data/python.hpp"
#include "modules/catalog.hpp"
#include "playbook/keywords.hpp"

namespace drover::play {
namespace {

/// A number, with or without "%" after it.
double plan_number(const data::Value& value, std::string_view keyword) {
  std::string text = trim(data::to_str(value));
  if (text.ends_with('%')) text.pop_back();
  const auto number = data::parse_literal(text);
  if (number && number->is_int()) return static_cast<double>(number->as_int());
  if (number && number->is_real()) return number->as_real();
  throw playbook::placed(
      Error(ErrorKind::invalid, "'{}' takes a number or a percentage, not '{}'", keyword, text),
      value);
}

std::size_t batch_size(const data::Value& serial, std::size_t hosts) {
  const auto all = static_cast<double>(hosts);
  double size = plan_number(serial, "serial");
  if (trim(data::to_str(serial)).ends_with('%')) size = std::max(1.0, size * all / 100);
  return size >= 1 && size < all ? static_cast<std::size_t>(size) : hosts;
}

void put_in_order(HostNames& hosts, const data::Value& written) {
  const std::string order = written.is_none() ? "inventory" : data::to_str(written);
  const playbook::Names orders{"inventory", "reverse_inventory", "sorted", "reverse_sorted",
                               "shuffle"};
  if (!playbook::is_among(order, orders)) {
    throw playbook::placed(
        Error(ErrorKind::invalid, "there is no order '{}'", order).with_nearest(order, orders),
        written);
  }
  if (order.ends_with("sorted")) std::ranges::sort(hosts);
  if (order.starts_with("reverse")) std::ranges::reverse(hosts);
  if (order == "shuffle") std::ranges::shuffle(hosts, std::mt19937(std::random_device()()));
}

Gathering gathering_of(const data::Value& written, const std::string& policy) {
  const bool gathers =
      written.is_none() ? policy != "explicit" : playbook::flag_of(written, "gather_facts");
  if (!gathers) return Gathering::none;
  return policy == "smart" ? Gathering::missing : Gathering::all;
}

}  // namespace

Strategy strategy_named(const data::Value& written) {
  std::string name = modules::short_name(data::to_str(written));
  // Mitogen's strategies order tasks as their namesakes do.
  if (const std::string last = split(name, '.').back(); last.starts_with("mitogen"))
    name = last == "mitogen" ? "linear" : last.substr(last.find('_') + 1);
  if (name == "linear") return Strategy::linear;
  if (name == "free") return Strategy::free;
  if (name == "host_pinned") return Strategy::host_pinned;
  throw playbook::placed(Error(ErrorKind::not_supported, "drover has no strategy '{}'", name)
                             .with_nearest(name, {"linear", "free", "host_pinned"}),
                         written);
}

std::vector<HostNames> split_into_batches(const HostNames& hosts, const data::Value& serial) {
  data::List sizes = playbook::as_items(serial);
  if (sizes.empty()) sizes.emplace_back(0);
  std::vector<HostNames> batches;
  std::size_t size = 0;
  for (const std::string& host : hosts) {
    if (batches.empty() || batches.back().size() == size) {
      size = batch_size(sizes[std::min(batches.size(), sizes.size() - 1)], hosts.size());
      batches.emplace_back();
    }
    batches.back().push_back(host);
  }
  return batches;
}

Plan make_plan(const playbook::Play& play, const jinja::Templar& templar,
               const settings::Settings& settings, inventory::Inventory& inventory) {
  const data::Dict& keys = play.source.as_dict();
  const auto keyword = [&](std::string_view name) {
    const data::Value value = templar.evaluate(keys.get(name));
    return jinja::is_omit(value) ? data::Value() : value;
  };
  Plan plan;
  for (const data::Value& item : playbook::as_items(keyword("hosts"))) {
    for (const data::Value& pattern : playbook::as_items(item)) {
      plan.patterns.push_back(data::to_str(pattern));
    }
  }
  data::Value name = keys.get("name");
  try {
    name = keyword("name");
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::not_found) throw;
  }
  plan.name = data::is_truthy(name) ? data::to_str(name) : join(plan.patterns, ",");

  if (!plan.patterns.empty()) plan.hosts = inventory.hosts_matching(join(plan.patterns, ","));
  put_in_order(plan.hosts, keyword("order"));
  plan.batches = split_into_batches(plan.hosts, keyword("serial"));

  const data::Value strategy = keyword("strategy");
  plan.strategy = strategy_named(strategy.is_none() ? settings.strategy : strategy);
  plan.gathering = gathering_of(keyword("gather_facts"), settings.gathering);
  if (const data::Value most = keyword("max_fail_percentage"); !most.is_none()) {
    plan.max_fail_percentage = plan_number(most, "max_fail_percentage");
  }
  return plan;
}

}  // namespace drover::play
