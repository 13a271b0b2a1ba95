#include "settings/callbacks.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <set>

#include "base/text.hpp"
#include "data/regex.hpp"

namespace drover::settings {
namespace {

struct NativeCallback {
  std::string_view collection;
  std::string_view name;
  bool takes_stdout = false;
};

constexpr auto native_callbacks = std::to_array<NativeCallback>({
    {"ansible.builtin", "default", true},
    {"ansible.builtin", "minimal", true},
    {"ansible.builtin", "oneline", true},
    {"ansible.posix", "debug", true},
    {"ansible.posix", "json", true},
    {"community.general", "yaml", true},
    {"ansible.builtin", "junit"},
    {"ansible.posix", "profile_roles"},
    {"ansible.posix", "profile_tasks"},
    {"ansible.posix", "timer"},
});

const NativeCallback* native_callback_named(const std::string& name) {
  for (const NativeCallback& callback : native_callbacks) {
    if (name == callback.name) return &callback;
    // Those that have moved to a collection still answer to their old names.
    for (const std::string_view collection : std::array<std::string_view, 3>{
             callback.collection, "ansible.builtin", "ansible.legacy"}) {
      if (name == fmt::format("{}.{}", collection, callback.name)) return &callback;
    }
  }
  return nullptr;
}

/// A guess at what was meant, or else all that there are.
std::string callbacks_to_offer(const std::string& given, bool takes_stdout) {
  std::vector<std::string> names;
  for (const NativeCallback& callback : native_callbacks) {
    if (callback.takes_stdout == takes_stdout) names.emplace_back(callback.name);
  }
  const std::optional<std::string> nearest = closest_match(split(given, '.').back(), names);
  return nearest ? fmt::format("did you mean '{}'?", *nearest) : "drover has " + join(names, ", ");
}

std::string native_stdout_callback(const std::string& name, const data::Warn& warn) {
  if (name.empty()) return "default";
  const NativeCallback* callback = native_callback_named(to_lower(name));
  if (callback != nullptr && callback->takes_stdout) return std::string(callback->name);
  warn(fmt::format(
      "the stdout_callback '{}' is not run, and the default output is shown; {}", name,
      callback != nullptr ? "name it in callbacks_enabled" : callbacks_to_offer(name, true)));
  return "default";
}

}  // namespace

void keep_native_callbacks(Settings& settings, const data::Warn& warn) {
  settings.stdout_callback = native_stdout_callback(settings.stdout_callback, warn);
  for (const std::string& name : std::exchange(settings.callbacks, {})) {
    const NativeCallback* callback = native_callback_named(name);
    if (callback == nullptr) {
      warn(fmt::format("the callback plugin '{}' is not run; {}", name,
                       callbacks_to_offer(name, false)));
    } else if (!callback->takes_stdout &&
               std::ranges::count(settings.callbacks, callback->name) == 0) {
      settings.callbacks.emplace_back(callback->name);
    }
  }
}

void warn_of_callback_files(const fs::path& folder, const data::Warn& warn) {
  std::set<fs::path> files;
  std::error_code missing;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, missing)) {
    const fs::path& file = entry.path();
    if (file.extension() != ".py" || !entry.is_regular_file(missing)) continue;
    if (access(file.c_str(), R_OK) == 0) files.insert(file);
  }
  for (const fs::path& file : files) {
    const std::string text = read_file(file);
    const data::Regex waits_to_be_named(
        R"(CALLBACK_NEEDS_(ENABLED|WHITELIST)\s*=\s*True|CALLBACK_TYPE\s*=\s*.stdout)");
    if (text.find("CallbackModule") == text.npos || waits_to_be_named.search(text)) continue;
    warn(fmt::format("the callback plugin {} is not run", file.string()));
  }
}

}  // namespace drover::settings
