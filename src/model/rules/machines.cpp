#include "model/rules/machines.hpp"

#include <algorithm>

#include "model/rules/guards.hpp"
#include "model/rules/healing.hpp"
#include "wire/networks.hpp"

namespace drover::model {
namespace {

constexpr std::size_t longest_provider_error = 4096;

/// Other units' roles write it into their files.
bool is_host_name(const std::string& name) {
  constexpr std::size_t longest = 253;
  return name.size() <= longest && !name.starts_with('-') &&
         to_lower(name).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.-_") == name.npos;
}

}  // namespace

std::string add_machine(Draft& draft, const wire::Constraints& constraints,
                        const std::string& label, const std::string& placement) {
  check_accepts_additions(draft.state());
  if (!placement.empty() && draft->info().provider != "pool") {
    throw Error(ErrorKind::not_supported, "the provider '{}' has no hosts to choose from",
                draft->info().provider);
  }
  const std::string id = std::to_string(draft.take_number(machine_sequence));
  draft.put(Machine{.id = id,
                    .nonce = draft.random().token(),
                    .since = draft.now(),
                    .label = label,
                    .constraints = wire::with_defaults(constraints, draft->info().constraints),
                    .placement = placement});
  return id;
}

bool record_instance(Draft& draft, const std::string& machine, const std::string& instance,
                     const wire::Addresses& addresses, const std::string& secret_hash) {
  const Ref<Machine> present = draft->find<Machine>(machine);
  if (!present || present->started || present->life != Life::alive) return false;
  draft.edit<Machine>(machine, [&](Machine& record) {
    record.instance = instance;
    record.addresses = addresses;
    record.secret_hash = secret_hash;
    record.since = draft.now();
  });
  return true;
}

void record_provider_error(Draft& draft, const std::string& machine, const std::string& error) {
  if (!draft->find<Machine>(machine)) return;
  draft.edit<Machine>(machine, [&](Machine& record) {
    record.error = valid_utf8(error.substr(0, longest_provider_error));
    record.failures = error.empty() ? 0 : record.failures + 1;
  });
}

void record_provider_delay(Draft& draft, const std::string& machine, const std::string& cause) {
  if (!draft->find<Machine>(machine)) return;
  draft.edit<Machine>(machine, [&](Machine& record) {
    record.error = valid_utf8(cause.substr(0, longest_provider_error));
    record.failures = 0;
  });
}

void start_machine(Draft& draft, const wire::machiner::Start& report,
                   const std::string& secret_hash) {
  draft.edit<Machine>(report.machine, [&](Machine& record) {
    if (record.secret_hash != secret_hash) throw Error(ErrorKind::denied, "permission denied");
    if (!record.started) record.since = draft.now();
    record.started = true;
    record.fate = Fate::running;
    record.hostname = is_host_name(report.hostname) ? report.hostname : "";

    // The provider knows best which address is which; the machine's own word fills the gaps.
    wire::Addresses& known = record.addresses;
    const auto own = std::ranges::find_if(report.addresses, wire::is_ip_address);
    if (known.private_address.empty() && own != report.addresses.end()) {
      known.private_address = *own;
    }
    if (known.public_address.empty()) known.public_address = known.private_address;
  });
  review_healing_halt(draft);
}

void record_rewind(Draft& draft, int highest) {
  draft.put(Sequence{machine_sequence, std::max(draft->next_in(machine_sequence), highest + 1)});
  draft.edit<Info>(only, [](Info& info) {
    if (info.rewind == Rewind::none) info.rewind = Rewind::found;
  });
}

void accept_rewind(Draft& draft) {
  if (draft->info().rewind == Rewind::none) {
    throw Error(ErrorKind::refused, "nothing shows that this model's store was rewound");
  }
  draft.edit<Info>(only, [](Info& info) { info.rewind = Rewind::accepted; });
}

void forget_rewind(Draft& draft) {
  draft.edit<Info>(only, [](Info& info) { info.rewind = Rewind::none; });
}

}  // namespace drover::model
