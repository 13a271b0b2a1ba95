#include <elf.h>
#include <fcntl.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "base/kernel.hpp"
#include "base/process.hpp"
#include "data/python.hpp"
#include "modules/facts/facts.hpp"
#include "modules/system/host_names.hpp"
#include "modules/system/local_time.hpp"
#include "modules/system/paths.hpp"
#include "modules/system/reading.hpp"

namespace drover::modules {
namespace {

/// A 64-bit kernel runs this program beside 32-bit ones too, as on many a Raspberry Pi.
bool has_32_bit_programs() {
  const Descriptor shell(open("/bin/sh", O_RDONLY | O_CLOEXEC));
  const std::string start = shell ? read_some(shell.get()) : "";
  return start.size() > EI_CLASS && start.starts_with(ELFMAG) && start[EI_CLASS] == ELFCLASS32;
}

}  // namespace

void gather_platform(Context& /*context*/, data::Dict& facts) {
  const utsname system = kernel_names();
  const std::string node = system.nodename;
  const std::string machine = system.machine;
  const std::string full_name = qualified_name(node, read_if_possible("/etc/hosts"));
  const std::size_t dot = full_name.find('.');
  const bool is_32_bit = has_32_bit_programs();
  facts.update({{"system", std::string(system.sysname)},
                {"kernel", std::string(system.release)},
                {"kernel_version", std::string(system.version)},
                {"machine", machine},
                {"architecture", machine},
                {"userspace_bits", is_32_bit ? "32" : "64"},
                {"nodename", node},
                {"hostname", node.substr(0, node.find('.'))},
                {"fqdn", full_name},
                {"domain", dot == full_name.npos ? "" : full_name.substr(dot + 1)}});
  if (machine == "x86_64") facts.set("userspace_architecture", is_32_bit ? "i386" : machine);
  for (const char* path : {"/etc/machine-id", "/var/lib/dbus/machine-id"}) {
    if (const std::string id = value_in(path); !id.empty()) return facts.set("machine_id", id);
  }
}

void gather_user(Context& context, data::Dict& facts) {
  facts.update({{"real_user_id", getuid()},
                {"effective_user_id", geteuid()},
                {"real_group_id", getgid()},
                {"effective_group_id", getegid()}});
  const Account user = context.accounts.user(getuid()).value_or(
      Account{.name = std::to_string(getuid()), .id = getuid(), .group = getgid()});
  facts.update({{"user_id", user.name},
                {"user_uid", user.id},
                {"user_gid", user.group},
                {"user_gecos", user.comment},
                {"user_dir", user.home},
                {"user_shell", user.shell}});
}

void gather_environment(Context& /*context*/, data::Dict& facts) {
  data::Dict variables;
  for (const auto& [name, value] : current_environment()) variables.set(name, value);
  facts.set("env", std::move(variables));
}

void gather_date_time(Context& /*context*/, data::Dict& facts) {
  constexpr auto formats =
      std::to_array<std::pair<const char*, const char*>>({{"year", "%Y"},
                                                          {"month", "%m"},
                                                          {"weekday", "%A"},
                                                          {"weekday_number", "%w"},
                                                          {"weeknumber", "%W"},
                                                          {"day", "%d"},
                                                          {"hour", "%H"},
                                                          {"minute", "%M"},
                                                          {"second", "%S"},
                                                          {"date", "%Y-%m-%d"},
                                                          {"time", "%H:%M:%S"},
                                                          {"iso8601_basic_short", "%Y%m%dT%H%M%S"},
                                                          {"tz", "%Z"},
                                                          {"tz_offset", "%z"}});
  tzset();  // An earlier task may have changed the zone.
  const timespec now = wall_clock();
  data::Dict time;
  for (const auto& [name, format] : formats) time.set(name, format_moment(format, now.tv_sec));
  const std::string universal = format_moment("%Y-%m-%dT%H:%M:%S", now.tv_sec, gmtime_r);
  const std::string micro = fmt::format("{:06}", now.tv_nsec / 1000);
  time.update({{"epoch", std::to_string(now.tv_sec)},
               {"epoch_int", std::to_string(now.tv_sec)},
               {"iso8601", universal + 'Z'},
               {"iso8601_micro", universal + '.' + micro + 'Z'},
               {"iso8601_basic", time.get("iso8601_basic_short").as_string() + micro},
               {"tz_dst", std::string(tzname[1])}});
  facts.set("date_time", std::move(time));
}

void gather_kernel_command_line(Context& /*context*/, data::Dict& facts) {
  data::Dict last;
  data::Dict all;  // A name that is repeated has a list here.
  for (const std::string& word : data::split_like_shell(value_in("/proc/cmdline"))) {
    const std::size_t equals = word.find('=');
    const std::string name = word.substr(0, equals);
    const data::Value value = equals == word.npos ? data::Value(true) : word.substr(equals + 1);
    last.set(name, value);
    const data::Value earlier = all.get(name);
    if (earlier.is_list()) {
      earlier.as_list().push_back(value);
    } else {
      all.set(name, earlier.is_string() ? data::Value(data::List{earlier, value}) : value);
    }
  }
  facts.update({{"cmdline", std::move(last)}, {"proc_cmdline", std::move(all)}});
}

void gather_load(Context& /*context*/, data::Dict& facts) {
  struct sysinfo system{};
  sysinfo(&system);
  const auto load = [&](int index) {
    return static_cast<double>(system.loads[index]) / (1 << SI_LOAD_SHIFT);
  };
  facts.set("loadavg", data::Dict{{"1m", load(0)}, {"5m", load(1)}, {"15m", load(2)}});
}

void gather_chroot(Context& /*context*/, data::Dict& facts) {
  const std::optional<FileStatus> own = target_status("/");
  const std::optional<FileStatus> first = target_status("/proc/1/root/.");
  const bool differs =
      own && first && (own->st_dev != first->st_dev || own->st_ino != first->st_ino);
  facts.set("is_chroot", differs || std::getenv("debian_chroot") != nullptr);
}

}  // namespace drover::modules
