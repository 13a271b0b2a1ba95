#include "wire/constraints.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/kernel.hpp"

namespace drover::wire {
namespace {

void read_constraint(Constraints& constraints, const std::string& key, const std::string& value) {
  const std::vector<std::string> lacking{
      "allocate-public-ip", "container", "cpu-power", "image-id",  "instance-role", "instance-type",
      "root-disk-source",   "spaces",    "tags",      "virt-type", "zones"};
  if (key == "arch") {
    constraints.arch = value;
  } else if (key == "cores" || key == "cpu-cores") {
    constraints.cores = value.empty() ? 0 : parse_integer(value).value_or(-1);
    if (constraints.cores < 0) throw Error(ErrorKind::invalid, "'{}' is no number of cores", value);
  } else if (key == "mem") {
    constraints.memory_mb = value.empty() ? 0 : parse_megabytes(value);
  } else if (key == "root-disk") {
    constraints.disk_mb = value.empty() ? 0 : parse_megabytes(value);
  } else if (std::ranges::count(lacking, key) > 0) {
    throw Error(ErrorKind::not_supported, "the constraint '{}' is not supported", key)
        .with_hint("drover has arch, cores, mem and root-disk");
  } else {
    throw Error(ErrorKind::invalid, "there is no constraint '{}'", key)
        .with_nearest(key, {"arch", "cores", "mem", "root-disk"});
  }
}

}  // namespace

Constraints parse_constraints(std::string_view text) {
  Constraints constraints;
  for (const std::string& word : split(text, ' ')) {
    if (word.empty()) continue;
    const std::size_t equals = word.find('=');
    if (equals == std::string::npos) {
      throw Error(ErrorKind::invalid, "a constraint is written as KEY=VALUE, not '{}'", word);
    }
    read_constraint(constraints, word.substr(0, equals), word.substr(equals + 1));
  }
  return constraints;
}

std::string to_string(const Constraints& constraints) {
  std::vector<std::string> words;
  if (!constraints.arch.empty()) words.push_back("arch=" + constraints.arch);
  if (constraints.cores > 0) words.push_back(fmt::format("cores={}", constraints.cores));
  if (constraints.memory_mb > 0) words.push_back(fmt::format("mem={}M", constraints.memory_mb));
  if (constraints.disk_mb > 0) words.push_back(fmt::format("root-disk={}M", constraints.disk_mb));
  return join(words, " ");
}

Constraints with_defaults(Constraints wanted, const Constraints& defaults) {
  if (wanted.arch.empty()) wanted.arch = defaults.arch;
  if (wanted.cores == 0) wanted.cores = defaults.cores;
  if (wanted.memory_mb == 0) wanted.memory_mb = defaults.memory_mb;
  if (wanted.disk_mb == 0) wanted.disk_mb = defaults.disk_mb;
  return wanted;
}

std::int64_t parse_megabytes(std::string_view text) {
  double number = -1;
  const char* const rest = std::from_chars(text.begin(), text.end(), number).ptr;
  const std::string unit = to_upper(std::string_view(rest, text.end()));
  const std::size_t power = unit.empty() ? 0 : std::string_view("MGTP").find(unit.front());
  const bool has_known_ending = unit.size() <= 1 || unit.substr(1) == "B" || unit.substr(1) == "IB";
  // The limit is on what it comes to, so that any size can be read again as `to_string` writes it.
  const double megabytes = std::ceil(number * std::pow(1024, power));
  const bool is_in_range = number >= 0 && megabytes <= 1e15;
  if (!is_in_range || power == std::string_view::npos || !has_known_ending) {
    throw Error(ErrorKind::invalid, "'{}' is not a size", text).with_hint("write 512M, 4G or 1.5T");
  }
  return static_cast<std::int64_t>(megabytes);
}

std::string host_architecture() {
  static const std::map<std::string, std::string> names{
      {"x86_64", "amd64"}, {"aarch64", "arm64"}, {"ppc64le", "ppc64el"}};
  const utsname host = kernel_names();
  return names.contains(host.machine) ? names.at(host.machine) : host.machine;
}

StorageRequest parse_storage_request(std::string_view text) {
  StorageRequest request;
  for (const std::string& piece : split(text, ',')) {
    const std::string part = trim(piece);
    if (part.empty() || part == "rootfs") continue;
    if (const std::optional<long long> count = parse_integer(part)) {
      if (*count < 0 || *count > most_storage_on_a_machine) {
        throw Error(ErrorKind::limit, "a count of storage must be from 0 to {}",
                    most_storage_on_a_machine);
      }
      request.count = static_cast<int>(*count);
    } else if (part.find_first_of("0123456789") == 0) {
      request.size_mb = parse_megabytes(part);
    } else {
      throw Error(ErrorKind::not_supported, "there is no storage pool '{}'", part)
          .with_hint("storage is a folder on the unit's machine: leave the pool out");
    }
  }
  return request;
}

}  // namespace drover::wire
