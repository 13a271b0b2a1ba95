#include "provider/local/identity_layer.hpp"

#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "provider/local/subnet.hpp"
#include "provider/local/system_call.hpp"

namespace drover::provider {
namespace {

/// What the host has enabled or logged. A machine starts without, and keeps what it adds.
constexpr std::array emptied_folders = {
    "/etc/systemd/system", "/etc/rcS.d",   "/etc/rc2.d",       "/etc/rc3.d",     "/etc/rc4.d",
    "/etc/rc5.d",          "/etc/netplan", "/var/log/journal", "/var/lib/drover"};

/// Where apt and dpkg keep work in progress. A machine that saw the host's would take it for its
/// own, and its dpkg would fail for good once the host had moved those files from under it.
constexpr std::array package_scratch_folders = {"/var/cache/apt/archives", "/var/lib/dpkg/updates"};
constexpr std::array package_scratch_files = {"/var/lib/dpkg/status-new", "/var/lib/dpkg/tmp.ci"};

constexpr std::array removed_files = {
    "/etc/crypttab",
    "/etc/rc.local",
    "/usr/sbin/policy-rc.d",  // Container images have one that lets no package start a service.
    "/var/lib/dbus/machine-id",
    "/var/log/drover-agent.log",
};

/// These tend the kernel, the clock, the disks or the consoles, all of which are the host's; or
/// they redo at each first boot what the host has done already.
constexpr std::array masked_units = {
    "console-getty.service",
    "dev-hugepages.mount",
    "getty.target",
    "kmod-static-nodes.service",
    "ldconfig.service",
    "modprobe@.service",
    "proc-sys-fs-binfmt_misc.automount",
    "proc-sys-fs-binfmt_misc.mount",
    "sys-fs-fuse-connections.mount",
    "sys-kernel-config.mount",
    "sys-kernel-debug.mount",
    "sys-kernel-tracing.mount",
    "systemd-binfmt.service",
    "systemd-firstboot.service",
    "systemd-hwdb-update.service",
    "systemd-journal-catalog-update.service",
    "systemd-journald-audit.socket",
    "systemd-logind.service",
    "systemd-modules-load.service",
    "systemd-pstore.service",
    "systemd-random-seed.service",
    "systemd-remount-fs.service",
    "systemd-repart.service",
    "systemd-sysctl.service",
    "systemd-timesyncd.service",
    "systemd-udev-trigger.service",
    "systemd-udevd-control.socket",
    "systemd-udevd-kernel.socket",
    "systemd-udevd.service",
};

/// These start the host's services without a link in /etc.
constexpr std::array masked_generators = {"cloud-init-generator", "openvpn-generator",
                                          "snapd-generator", "systemd-ssh-generator"};

bool lies_within(const fs::path& path, const fs::path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

std::string read_if_present(const fs::path& path) {
  return fs::exists(path) ? read_file(path) : "";
}

/// Takes paths as the machine will see them.
class LayerWriter {
 public:
  explicit LayerWriter(fs::path layer) : layer_(std::move(layer)) {}

  void write(const fs::path& path, const std::string& content) {
    write_file(place_for(path), content);
  }

  void mask(const fs::path& path) { fs::create_symlink("/dev/null", place_for(path)); }

  void add_folder(const fs::path& path) { fs::create_directory(place_for(path)); }

  void remove(const fs::path& path) {
    checked(mknod(place_for(path).c_str(), S_IFCHR, makedev(0, 0)), "hide " + path.string());
  }

  /// The folder stays, with nothing of the host's in it.
  void empty(const fs::path& folder) {
    const fs::path real = fs::weakly_canonical(folder);
    // Its name would show in a folder that is to be empty.
    if (is_emptied(real)) return;
    checked(setxattr(mirror(real).c_str(), "trusted.overlay.opaque", "y", 1, 0),
            "hide " + folder.string());
    emptied_.push_back(real);
  }

 private:
  bool is_emptied(const fs::path& path) const {
    return std::ranges::any_of(emptied_, [&](const auto& gone) { return lies_within(path, gone); });
  }

  /// A folder here would cover the host's symlink of the same name, so symlinks are followed.
  fs::path place_for(const fs::path& path) {
    return mirror(fs::weakly_canonical(path.parent_path())) / path.filename();
  }

  /// A folder here also covers the owner and mode of the host's, so it takes them over.
  fs::path mirror(const fs::path& folder) {
    fs::path twin = layer_ / folder.relative_path();
    if (fs::exists(twin)) return twin;
    mirror(folder.parent_path());
    fs::create_directory(twin);
    if (struct stat original{}; stat(folder.c_str(), &original) == 0) {
      checked(chown(twin.c_str(), original.st_uid, original.st_gid), "mirror " + folder.string());
      checked(chmod(twin.c_str(), original.st_mode), "mirror " + folder.string());
    }
    return twin;
  }

  fs::path layer_;
  std::vector<fs::path> emptied_;
};

}  // namespace

void write_identity_layer(const fs::path& layer, const Identity& identity) {
  LayerWriter files(layer);
  for (const char* folder : emptied_folders) files.empty(folder);
  for (const fs::path& folder : identity.hidden) files.empty(folder);
  for (const char* file : removed_files) files.remove(file);
  for (const char* folder : package_scratch_folders) files.empty(folder);
  for (const char* file : package_scratch_files) files.remove(file);
  for (const char* unit : masked_units) files.mask(fs::path("/etc/systemd/system") / unit);
  for (const char* generator : masked_generators) {
    files.mask(fs::path("/etc/systemd/system-generators") / generator);
  }

  files.write("/etc/fstab", "");
  files.write("/etc/hostname", identity.hostname + "\n");
  files.write("/etc/machine-id", identity.machine_id + "\n");
  files.write("/etc/resolv.conf", resolver_config(read_if_present("/etc/resolv.conf")));
  files.write("/etc/hosts", fmt::format("127.0.0.1 localhost\n{} {}\n{}", identity.address,
                                        identity.hostname, read_if_present("/etc/hosts")));

  files.write(local_agent_program, "");  // The program is mounted here.
  files.add_folder(local_agent_folder);
}

std::vector<fs::path> home_folders(const std::string& passwd) {
  constexpr long long first_person = 1000;  // The homes of services hold parts of the system.
  std::vector<fs::path> homes = {"/root", "/home"};
  for (const std::string& line : split(passwd, '\n')) {
    const std::vector<std::string> fields = split(line, ':');
    if (fields.size() != 7) continue;
    const long long user = parse_integer(fields[2]).value_or(0);
    // An account without a home of its own may name any folder, even "/".
    struct stat home{};
    if (user >= first_person && stat(fields[5].c_str(), &home) == 0 && S_ISDIR(home.st_mode) &&
        home.st_uid == user) {
      homes.emplace_back(fields[5]);
    }
  }
  return homes;
}

std::string resolver_config(const std::string& hosts_own) {
  std::string config = fmt::format("nameserver {}\n", resolver_address);
  for (const std::string& line : split(hosts_own, '\n')) {
    if (line.starts_with("search") || line.starts_with("domain") || line.starts_with("options")) {
      config += trim(line) + "\n";
    }
  }
  return config;
}

}  // namespace drover::provider
