#include "inventory/formats.hpp"

#include "inventory/names.hpp"

namespace drover::inventory {

Id Reading::add_group(const std::string& written) {
  return graph.add_group(group_name(written, settings, warn));
}

void Reading::add_hosts(Id group, const std::string& pattern, const data::Dict& variables) {
  const Address address = split_port(pattern);
  const std::vector<std::string> names = expand_ranges(address.host, host_limit);
  if (names.size() > 1) spelled_out += names.size() * (1 + variables.size());
  if (spelled_out > 10 * host_limit) {
    throw Error(ErrorKind::limit, "the ranges stand for over {} hosts and hosts' variables",
                10 * host_limit)
        .with_hint("give a range's variables to its group");
  }
  if (names.empty())
    warn(fmt::format("the range in '{}' runs backwards, so names no host", pattern));
  for (const std::string& name : names) {
    const bool is_new = !graph.find_host(name) && !earlier.find_host(name);
    const Id host = graph.add_host(name);
    if (host >= host_limit) {
      throw Error(ErrorKind::limit, "an inventory may name at most {} hosts", host_limit);
    }
    graph.add_member(group, host);
    if (is_new && address.port) graph.set_host_variables(host, {{"ansible_port", *address.port}});
    graph.set_host_variables(host, variables);
  }
}

const data::Dict& mapping_of(const data::Value& value, std::string_view what) {
  static const data::Dict nothing;
  if (value.is_none()) return nothing;
  if (value.is_dict()) return value.as_dict();
  Error error(ErrorKind::invalid, "{} must be a mapping, not {}", what, value.type_name());
  throw value.origin() ? std::move(error).at(value.origin().place()) : std::move(error);
}

}  // namespace drover::inventory
