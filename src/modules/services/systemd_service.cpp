#include <cstdlib>

#include "base/text.hpp"
#include "modules/facts/facts.hpp"
#include "modules/services/catalog.hpp"
#include "modules/services/unit.hpp"

namespace drover::modules {
namespace {

void check_unit_arguments(const Arguments& args) {
  const std::string& name = args.text("name");
  for (const char* option : {"state", "enabled", "masked"}) {
    if (args.has(option) && name.empty()) {
      throw Error(ErrorKind::invalid, "missing parameter(s) required by '{}': name", option);
    }
  }
  if (name.find_first_of("*?[") != std::string::npos) {
    throw Error(ErrorKind::invalid, "'{}' is a glob pattern, and a task takes one unit", name)
        .with_hint("loop over the units");
  }
}

std::vector<std::string> systemctl_options(const Arguments& args) {
  std::vector<std::string> options;
  if (args.text("scope") != "system") options.push_back("--" + args.text("scope"));
  if (args.flag("no_block")) options.emplace_back("--no-block");
  if (args.flag("force")) options.emplace_back("--force");
  return options;
}

/// An image that is being built has unit files, but no manager.
bool is_systemd_offline(Context& context) {
  data::Dict facts;
  gather_chroot(context, facts);
  const char* offline = std::getenv("SYSTEMD_OFFLINE");
  return facts.get("is_chroot").as_bool() || (offline != nullptr && offline == std::string("1"));
}

void refresh_systemd(Context& context, const Systemctl& systemctl, const std::string& command) {
  if (context.check_mode) return;
  const ProgramOutput output = systemctl.run({command});
  if (output.status == 0) return;
  const std::string message =
      fmt::format("failure {} during {}: {}", output.status, command, trim(output.err));
  if (!is_systemd_offline(context)) throw Error(ErrorKind::failed, "{}", message);
  context.warnings.emplace_back(message);
}

/// Brings one unit to what a call asks. As in Ansible, a call that fails tells of no change.
class UnitSettler {
 public:
  UnitSettler(Context& context, const Systemctl& systemctl)
      : context_(context),
        args_(context.args),
        systemctl_(systemctl),
        unit_(systemctl, args_.text("name"), args_.text("scope") == "system") {}

  void settle() {
    check_loading();
    if (args_.has("masked")) settle_mask();
    if (args_.has("enabled")) settle_boot();
    if (args_.has("state")) settle_state();
    context_.result.update(fields_);
    context_.result.set("status", unit_.properties());
    context_.changed = has_changed_;
  }

 private:
  void check_loading() {
    if (!unit_.is_known_to_systemd()) {
      if (!unit_.has_init_script()) return;
      context_.warnings.emplace_back(fmt::format(
          "systemd does not know the init script {} yet; set daemon_reload", unit_.name()));
    } else if (unit_.property("LoadState") != "masked" && !unit_.property("LoadError").empty()) {
      throw Error(ErrorKind::failed, "Error loading unit file '{}': {}", unit_.name(),
                  unit_.property("LoadError"));
    }
  }

  void require_unit() const {
    if (unit_.is_known_to_systemd() || unit_.has_init_script()) return;
    // Playbooks pass over a missing service, so one that nobody could be asked about is not that.
    if (unit_.lacks_manager() && !is_systemd_offline(context_)) {
      context_.result.update({{"rc", 1}, {"stdout", ""}, {"stderr", unit_.complaint() + "\n"}});
      throw Error(ErrorKind::failed, "{}", unit_.complaint())
          .with_hint("{}",
                     args_.text("scope") == "user"
                         ? "a user's systemd runs only after a login, or `loginctl enable-linger`"
                         : "systemd must be running on the host");
    }
    // Playbooks match on this message.
    Error error(ErrorKind::not_found, "Could not find the requested service {}: host",
                unit_.name());
    throw std::move(error).with_hint("{}", unit_.complaint());
  }

  void perform(const std::string& command) {
    has_changed_ = true;
    if (context_.check_mode) return;
    const ProgramOutput output = systemctl_.run({command}, {unit_.name()});
    unit_.forget_file_state();
    if (output.status == 0) return;
    throw Error(ErrorKind::failed, "Unable to {} service {}: {}", command, unit_.name(),
                trim(output.out + output.err));
  }

  void settle_mask() {
    const bool wanted = args_.flag("masked");
    if (unit_.is_masked() != wanted) perform(wanted ? "mask" : "unmask");
  }

  void settle_boot() {
    require_unit();
    const bool wanted = args_.flag("enabled");
    if (unit_.is_enabled() != wanted) perform(wanted ? "enable" : "disable");
    fields_.set("enabled", wanted);
  }

  void settle_state() {
    require_unit();
    const std::string& wanted = args_.text("state");
    const std::string present = unit_.property("ActiveState");
    if (present.empty()) return pass_over_state();
    fields_.set("state", wanted == "stopped" ? "stopped" : "started");

    const bool runs = present == "active" || present == "activating" || present == "reloading" ||
                      present == "refreshing";
    if (wanted == "stopped") {
      if (runs || present == "deactivating") perform("stop");
    } else if (!runs) {
      perform("start");
    } else if (wanted != "started") {
      perform(wanted == "restarted" ? "restart" : "reload");
    }
  }

  void pass_over_state() {
    if (!is_systemd_offline(context_)) {
      context_.result.set("status", data::Dict());
      throw Error(ErrorKind::failed, "Service is in unknown state")
          .with_hint("{}", unit_.complaint());
    }
    fields_.set("state", args_.text("state"));
    context_.warnings.emplace_back(fmt::format("systemd does not run here, so {} is not {}",
                                               unit_.name(), args_.text("state")));
  }

  Context& context_;
  const Arguments& args_;
  const Systemctl& systemctl_;
  SystemdUnit unit_;
  data::Dict fields_;
  bool has_changed_ = false;
};

void run_systemd_service(Context& context) {
  const Arguments& args = context.args;
  check_unit_arguments(args);
  const Systemctl systemctl(systemctl_options(args));
  if (args.flag("daemon_reload")) refresh_systemd(context, systemctl, "daemon-reload");
  if (args.flag("daemon_reexec")) refresh_systemd(context, systemctl, "daemon-reexec");
  if (args.text("name").empty()) {
    context.result.set("status", data::Dict());
  } else {
    UnitSettler(context, systemctl).settle();
  }
  context.result.set("name", args.value("name"));
}

}  // namespace

Module systemd_service_module() {
  constexpr OptionType flag = OptionType::flag;
  return {
      .spec = {.options = {{.name = "name", .aliases = {"service", "unit"}},
                           {.name = "state",
                            .choices = {"reloaded", "restarted", "started", "stopped"}},
                           {.name = "enabled", .type = flag},
                           {.name = "masked", .type = flag},
                           {.name = "force", .type = flag},
                           {.name = "no_block", .type = flag},
                           {.name = "daemon_reload", .type = flag, .aliases = {"daemon-reload"}},
                           {.name = "daemon_reexec", .type = flag, .aliases = {"daemon-reexec"}},
                           {.name = "scope",
                            .fallback = "system",
                            .choices = {"system", "user", "global"}}}},
      .run = run_systemd_service};
}

}  // namespace drover::modules
