#include "role/packing/foresight.hpp"

#include <algorithm>

#include "role/packing/definition.hpp"

namespace drover::role::packing {
namespace {

/// It is no `std::exception`, so that neither `default` nor `is defined` can swallow it.
struct OnlyARunKnows {};

data::Dict system_facts(const char* family, const char* distribution, const char* packages) {
  return {{"ansible_system", "Linux"},
          {"ansible_os_family", family},
          {"ansible_distribution", distribution},
          {"ansible_pkg_mgr", packages}};
}

class SystemOnly final : public jinja::Variables {
 public:
  explicit SystemOnly(const data::Dict& facts) : facts_(facts) {}

  std::optional<data::Value> find(std::string_view name) const override {
    if (name == "ansible_facts") {
      return jinja::lazy_dict(
          [this] { return names(); },
          [this](std::string_view key) { return find(fmt::format("ansible_{}", key)); });
    }
    if (name == jinja::no_log_variable) return std::nullopt;
    if (!facts_.contains(name)) throw OnlyARunKnows();
    return facts_.get(name);
  }
  std::vector<std::string> names() const override { throw OnlyARunKnows(); }

 private:
  const data::Dict& facts_;
};

class BeforeAnyRun final : public jinja::Variables {
 public:
  explicit BeforeAnyRun(const jinja::Variables& inner) : inner_(inner) {}

  std::optional<data::Value> find(std::string_view name) const override {
    if (comes_with_a_run(name) || name == "item" || name == "vars") throw OnlyARunKnows();
    return inner_.find(name);
  }
  std::vector<std::string> names() const override { throw OnlyARunKnows(); }

 private:
  const jinja::Variables& inner_;
};

}  // namespace

const std::vector<data::Dict>& usual_systems() {
  static const std::vector systems{system_facts("Debian", "Debian", "apt"),
                                   system_facts("Debian", "Ubuntu", "apt"),
                                   system_facts("RedHat", "RedHat", "dnf")};
  return systems;
}

bool may_run_on(const data::Dict& system, const playbook::TaskSpec& task, jinja::Engine& engine) {
  const SystemOnly variables(system);
  return std::ranges::all_of(task.when, [&](const data::Value& condition) {
    try {
      return jinja::Templar(engine, variables).holds(condition);
    } catch (const OnlyARunKnows&) {
      return true;
    } catch (const Error&) {
      return true;
    }
  });
}

std::optional<data::Value> foresee(const data::Value& written, const jinja::Variables& variables,
                                   jinja::Engine& engine) {
  try {
    return jinja::Templar(engine, BeforeAnyRun(variables)).evaluate(written);
  } catch (const OnlyARunKnows&) {
    return std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

bool comes_with_a_run(std::string_view variable) {
  constexpr std::array prefixes{"ansible_", "facter_", "getent_", "ohai_"};
  constexpr std::array names{
      "groups",   "hostvars",      "play_hosts",     "packages",
      "services", "inventory_dir", "inventory_file", "discovered_interpreter_python"};
  return is_set_by_drover(variable) || std::ranges::count(names, variable) > 0 ||
         std::ranges::any_of(prefixes,
                             [&](const char* prefix) { return variable.starts_with(prefix); });
}

}  // namespace drover::role::packing
