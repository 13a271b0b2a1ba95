#include "provider/local/root_file_system.hpp"

#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include <array>

#include "provider/local/system_call.hpp"

namespace drover::provider {
namespace {

// Paths here are relative to the machine's folder, so that no comma or colon in its own path can
// be taken for part of a mount's options.

struct Device {
  const char* name;
  unsigned major;
  unsigned minor;
};

constexpr std::array<Device, 7> machine_devices = {{{"null", 1, 3},
                                                    {"zero", 1, 5},
                                                    {"full", 1, 7},
                                                    {"random", 1, 8},
                                                    {"urandom", 1, 9},
                                                    {"tty", 5, 0},
                                                    {"net/tun", 10, 200}}};

constexpr unsigned long only_data = MS_NOSUID | MS_NODEV | MS_NOEXEC;

void mount_new(const char* type, const fs::path& at, unsigned long flags, const char* options) {
  fs::create_directories(at);
  checked(mount(type, at.c_str(), type, flags, options),
          fmt::format("mount {} on {}", type, at.string()));
}

void bind_mount(const fs::path& from, const fs::path& at, unsigned long flags) {
  const std::string action = "bind " + from.string();
  checked(mount(from.c_str(), at.c_str(), nullptr, MS_BIND, nullptr), action);
  checked(mount(nullptr, at.c_str(), nullptr, MS_REMOUNT | MS_BIND | flags, nullptr), action);
}

/// Under chroot, "/" need not be a mount, and both making mounts private and pivot_root need one.
/// Entering the namespace that the process is in already puts it at that namespace's real root.
void go_to_real_root(const Descriptor& mounts) {
  checked(setns(mounts.get(), CLONE_NEWNS), "enter the mount namespace");
}

void keep_mounts_from_host(const Descriptor& mounts) {
  const Descriptor system = open_file("/", O_PATH);
  go_to_real_root(mounts);
  checked(mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr), "make mounts private");
  checked(fchdir(system.get()), "return to the system's root");
  checked(chroot("."), "return to the system's root");
}

/// `folder` is the host's, and `name` is for what the machine writes to it.
void mount_overlay(const fs::path& folder, const std::string& name) {
  const fs::path changes = fs::path("disk") / name;
  const fs::path work = fs::path("work") / name;
  const fs::path identity = "identity" / folder.relative_path();
  const fs::path at = "root" / folder.relative_path();
  for (const fs::path& needed : {changes, work, identity, at}) fs::create_directories(needed);

  // The layers below change between boots, which overlayfs allows only without these features.
  const std::string options =
      fmt::format("lowerdir={}:{},upperdir={},workdir={},index=off,metacopy=off", identity.string(),
                  folder.string(), changes.string(), work.string());
  if (mount("overlay", at.c_str(), "overlay", 0, options.c_str()) != 0) {
    throw errno_error(fmt::format(
        "mount an overlay of {} with its changes in {}, which must be on a local file system "
        "that is no overlay itself",
        folder.string(), fs::current_path().string()));
  }
}

bool is_mount_point(const char* folder) {
  struct statx facts{};
  return statx(AT_FDCWD, folder, AT_SYMLINK_NOFOLLOW, 0, &facts) == 0 &&
         (facts.stx_attributes & STATX_ATTR_MOUNT_ROOT) != 0;
}

void mount_system() {
  mount_overlay("/", "root");
  // An overlay does not show what is mounted below it.
  for (const char* folder : {"/etc", "/opt", "/usr", "/var"}) {
    if (is_mount_point(folder)) mount_overlay(folder, fs::path(folder).filename());
  }
}

/// Nodes of its own, since a chmod of one that is bound would change the host's.
void mount_devices() {
  mount_new("tmpfs", "/dev", MS_NOSUID, "mode=755");
  fs::create_directory("/dev/net");
  for (const Device& device : machine_devices) {
    const fs::path path = fs::path("/dev") / device.name;
    checked(mknod(path.c_str(), S_IFCHR, makedev(device.major, device.minor)),
            "make " + path.string());
    fs::permissions(path, static_cast<fs::perms>(0666));
  }
  mount_new("devpts", "/dev/pts", MS_NOSUID | MS_NOEXEC, "ptmxmode=666,mode=620,gid=5");
  fs::create_symlink("pts/ptmx", "/dev/ptmx");
}

void mount_kernel_files() {
  mount_new("proc", "/proc", only_data, "");
  // The kernel's settings are the host's, but for those of the machine's own network.
  bind_mount("/proc/sys", "/proc/sys", only_data | MS_RDONLY);
  bind_mount("/proc/sys/net", "/proc/sys/net", only_data);
  mount_new("sysfs", "/sys", only_data | MS_RDONLY, "");
  mount_new("cgroup2", "/sys/fs/cgroup", only_data, "");
  mount_devices();
  mount_new("tmpfs", "/run", MS_NOSUID | MS_NODEV, "mode=755");
  mount_new("tmpfs", "/tmp", MS_NOSUID | MS_NODEV, "mode=1777");
}

void switch_root(const Descriptor& mounts) {
  const Descriptor root = open_file("root", O_PATH);
  go_to_real_root(mounts);
  checked(fchdir(root.get()), "enter the machine's root");
  checked(syscall(SYS_pivot_root, ".", "."), "change the root");
  checked(umount2(".", MNT_DETACH), "let go of the host's root");
  fs::current_path("/");
}

}  // namespace

void enter_root_file_system(const MachineFolder& machine, const Identity& identity) {
  checked(unshare(CLONE_NEWNS), "make a mount namespace");
  const Descriptor mounts = open_file("/proc/self/ns/mnt", O_RDONLY);
  keep_mounts_from_host(mounts);

  fs::current_path(machine.path());
  mount_new("tmpfs", "identity", 0, "mode=755");
  write_identity_layer("identity", identity);
  mount_system();
  bind_mount(machine.agent_program(), fs::path("root") += local_agent_program, MS_RDONLY);

  // From here on, a symlink that the machine has made cannot lead to the host.
  switch_root(mounts);
  mount_kernel_files();
}

}  // namespace drover::provider
