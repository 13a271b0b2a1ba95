// A bundle's `machines`, and its applications' `to`.

#include <set>

#include "charm/bundle_documents.hpp"
#include "charm/reading.hpp"
#include "wire/names.hpp"

namespace drover::charm {
namespace {

class Placer {
 public:
  Placer(const WrittenBundle& written, const PoolNames& pool, Bundle& bundle)
      : written_(written), pool_(pool), bundle_(bundle) {}

  /// Those that it stands beside are placed first.
  void place(const std::string& name) {
    BundleApplication& application = bundle_.applications.at(name);
    const yaml::Node* to = written_.applications.at(name).find("to");
    if (to == nullptr || to->is_null() || !application.placements.empty()) return;
    const std::vector<yaml::Node> entries = to->is_list() ? to->items("'to'") : std::vector{*to};
    if (entries.empty()) return;
    if (std::ssize(entries) > application.units) {
      throw Error(ErrorKind::invalid, "'to' has {} entries for {} units", entries.size(),
                  application.units)
          .at(to->place());
    }
    if (!being_placed_.insert(name).second) {
      throw Error(ErrorKind::invalid, "the placement of '{}' leads in a circle", name)
          .at(to->place());
    }
    std::map<std::string, int> next_units;
    std::vector<std::string> placements;
    for (std::size_t index = 0; std::cmp_less(index, application.units); ++index) {
      const yaml::Node& entry = entries[std::min(index, entries.size() - 1)];
      placements.push_back(checked_at(
          entry, [&] { return resolve(entry.text("a placement"), application, next_units); }));
    }
    application.placements = std::move(placements);
  }

  bool uses(const std::string& machine) const { return used_.contains(machine); }

 private:
  std::string resolve(const std::string& text, BundleApplication& placed,
                      std::map<std::string, int>& next_units) {
    if (text == "new") return text;
    // An application wins over a group of its name, but cannot stand beside itself.
    const auto namesake = bundle_.applications.find(text);
    if (namesake == bundle_.applications.end() || &namesake->second == &placed) {
      if (std::optional<std::string> hosts = placement_in_pool(text, pool_)) return *hosts;
    }
    if (text.find_first_of(":=") != text.npos) {
      throw Error(ErrorKind::not_supported, "drover cannot place a unit on '{}'", text)
          .with_hint("there are no containers or zones: name the machine itself, or 'new'");
    }
    if (bundle_.machines.contains(text)) return "@" + *used_.insert(text).first;

    const std::string other = wire::application_of(text);
    if (!bundle_.applications.contains(other)) throw unknown_name(other, wire::is_machine_id(text));
    place(other);
    const BundleApplication& host = bundle_.applications.at(other);
    placed.rank = std::max(placed.rank, host.rank + 1);
    const long long position = text == other
                                   ? next_units[other]++
                                   : parse_integer(text.substr(other.size() + 1)).value_or(-1);
    if (position >= 0 && position < host.units) return fmt::format("{}#{}", other, position);
    if (text == other) return "new";
    throw Error(ErrorKind::invalid, "the bundle gives {} {} units, so there is no {}", other,
                host.units, text);
  }

  Error unknown_name(const std::string& name, bool is_number) const {
    std::vector<std::string> known =
        is_number ? keys_of(bundle_.machines) : keys_of(bundle_.applications);
    const bool may_be_host = !is_number && !pool_.hosts.empty();
    if (may_be_host) {
      known.insert(known.end(), pool_.groups.begin(), pool_.groups.end());
      known.insert(known.end(), pool_.hosts.begin(), pool_.hosts.end());
    }
    return Error(ErrorKind::invalid, "the bundle has no machine or application '{}'{}", name,
                 may_be_host ? ", and the pool has no such host or group" : "")
        .with_nearest(name, known);
  }

  const WrittenBundle& written_;
  const PoolNames& pool_;
  Bundle& bundle_;
  std::set<std::string> being_placed_;
  std::set<std::string> used_;
};

}  // namespace

std::optional<std::string> placement_in_pool(const std::string& text, const PoolNames& pool) {
  const std::size_t equals = text.find('=');
  const std::string kind = equals == std::string::npos ? "" : text.substr(0, equals);
  const std::string name = kind.empty() ? text : text.substr(equals + 1);
  if (!kind.empty() && kind != "host" && kind != "group") return std::nullopt;
  if (kind != "group" && pool.hosts.contains(name)) return fmt::format("@{0}={0}", name);
  if (kind != "host" && pool.groups.contains(name)) return "new=" + name;
  if (kind.empty()) return std::nullopt;

  Error unknown(ErrorKind::not_found, "the pool has no {} '{}'", kind, name);
  if (pool.hosts.empty()) {
    throw std::move(unknown).with_hint("that takes `--provider pool`, and `drover pool add` first");
  }
  const std::set<std::string>& known = kind == "host" ? pool.hosts : pool.groups;
  throw std::move(unknown).with_nearest(name, {known.begin(), known.end()});
}

void read_placements(const WrittenBundle& written, const PoolNames& pool, Bundle& bundle) {
  const std::vector<yaml::Entry> machines =
      written.machines ? written.machines->entries("'machines'") : std::vector<yaml::Entry>();
  for (const auto& [id, machine] : machines) {
    if (!wire::is_machine_id(id.text("a machine's id"))) {
      throw Error(ErrorKind::invalid, "a machine's id must be a number").at(id.place());
    }
    const yaml::Node* constraints = machine.find("constraints");
    bundle.machines[id.text("a machine's id")] =
        constraints != nullptr ? read_constraints(*constraints) : wire::Constraints();
  }

  Placer placer(written, pool, bundle);
  for (const auto& [name, application] : written.applications) placer.place(name);
  for (const yaml::Entry& machine : machines) {
    if (placer.uses(machine.key.text("a machine's id"))) continue;
    throw Error(ErrorKind::invalid, "no unit is placed on this machine")
        .with_hint("name it in an application's 'to', or remove it")
        .at(machine.key.place());
  }
}

wire::Constraints read_constraints(const yaml::Node& node) {
  return checked_at(node, [&] {
    return wire::parse_constraints(node.is_null() ? "" : node.text("'constraints'"));
  });
}

}  // namespace drover::charm
