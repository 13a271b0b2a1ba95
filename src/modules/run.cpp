#include "modules/run.hpp"

#include <cstdlib>
#include <ctime>
#include <map>

#include "base/text.hpp"
#include "data/python.hpp"
#include "modules/catalog.hpp"
#include "modules/files/description.hpp"
#include "modules/jobs.hpp"
#include "modules/system/interruption.hpp"
#include "modules/system/lines.hpp"
#include "modules/system/programs.hpp"

namespace drover::modules {
namespace {

const Module& module_named(const std::string& name) {
  if (const Module* module = find_module(name)) return *module;
  throw Error(ErrorKind::not_supported, "there is no native module '{}'", name)
      .with_nearest(name, keys_of(catalog()));
}

/// Sets variables, and puts back what was there.
class CallEnvironment {
 public:
  explicit CallEnvironment(const data::Dict& variables) {
    for (const auto& [key, value] : variables) {
      const std::string name = data::to_str(key);
      if (name.empty() || name.find('=') != name.npos) {
        throw Error(ErrorKind::invalid, "'{}' cannot be the name of an environment variable", name);
      }
      others_.emplace(name, data::to_str(value));
    }
    exchange();
  }
  CallEnvironment(const CallEnvironment&) = delete;
  CallEnvironment& operator=(const CallEnvironment&) = delete;
  ~CallEnvironment() { exchange(); }

 private:
  void exchange() {
    for (auto& [name, value] : others_) {
      const char* present = std::getenv(name.c_str());
      auto previous = present != nullptr ? std::optional<std::string>(present) : std::nullopt;
      if (value) {
        setenv(name.c_str(), value->c_str(), 1);
      } else {
        unsetenv(name.c_str());
      }
      value = std::move(previous);
    }
    if (others_.contains("TZ")) tzset();
  }

  std::map<std::string, std::optional<std::string>> others_;
};

void record_failure(data::Dict& result, const Error& error) {
  result.set("failed", true);
  result.set("msg", error.hint().empty() ? error.message()
                                         : fmt::format("{} ({})", error.message(), error.hint()));
}

data::Dict failed_result(const Error& error) {
  data::Dict result{{"changed", false}};
  record_failure(result, error);
  return result;
}

/// Adds the fields that follow from others.
void complete_result(Context& context) {
  data::Dict& result = context.result;
  result.set("changed", context.changed);
  if (!context.warnings.empty()) result.set("warnings", context.warnings);
  const data::Value path = result.contains("path") ? result.get("path") : result.get("dest");
  if (path.is_string()) result.update(summarise_file(path.as_string(), context.accounts));
  for (const std::string stream : {"stdout", "stderr"}) {
    if (const data::Value text = result.get(stream); text.is_string()) {
      result.set(stream + "_lines", list_of(bare_lines(text.as_string())));
    }
  }
}

data::Dict run_module_here(const Call& call) {
  try {
    const Module& module = module_named(call.module);
    Context context{.args = Arguments(call.module, module.spec, call.arguments),
                    .check_mode = call.check_mode,
                    .diff_mode = call.diff_mode};
    if (const auto option = first_python_option(module.spec, call.arguments)) {
      leave_to_python(fmt::format("drover's own module lacks the option '{}'", *option));
    }
    if (call.check_mode && !module.supports_check_mode) {
      return {{"changed", false},
              {"skipped", true},
              {"msg", fmt::format("remote module ({}) does not support check mode", call.module)}};
    }
    try {
      module.run(context);
    } catch (const std::exception&) {
      record_failure(context.result, to_error(std::current_exception()));
    }
    complete_result(context);
    return std::move(context.result);
  } catch (const LeftToPython& left) {
    const std::string& module = left.module.empty() ? call.module : left.module;
    return {{needs_python_field, data::Dict{{"module", module}, {"reason", left.reason}}}};
  } catch (const std::exception&) {
    return failed_result(to_error(std::current_exception()));
  }
}

data::Dict run_module_as_job(Call call) {
  const std::string folder = jobs_folder(call.arguments.get("_async_dir"));
  call.arguments.erase("_async_dir");
  return start_job(folder, call.async_seconds, [&] { return run_module_here(call); });
}

data::Dict run_module_with_timeout(const Call& call) {
  const int seconds = call.timeout_seconds;
  if (auto result = compute_in_child([&] { return run_module_here(call); }, seconds)) {
    return std::move(*result);
  }
  data::Dict result =
      failed_result({ErrorKind::timed_out, "Task failed: Timed out after {} second(s).", seconds});
  result.set("timedout", data::Dict{{"period", seconds}});
  return result;
}

}  // namespace

data::Dict run_call(const Call& call) {
  try {
    const CallEnvironment environment(call.environment);
    if (call.async_seconds > 0) return run_module_as_job(call);
    return call.timeout_seconds > 0 ? run_module_with_timeout(call) : run_module_here(call);
  } catch (const std::exception&) {
    return failed_result(to_error(std::current_exception()));
  }
}

void end_calls_on_signals() {
  clean_up_on_signals();
}

}  // namespace drover::modules
