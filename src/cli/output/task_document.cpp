#include "cli/output/task_document.hpp"

#include "base/digest.hpp"
#include "wire/names.hpp"

namespace drover::cli {
namespace {

/// Bytes that JSON cannot carry stay in base64, and a second field says so.
void put_stream(JsonObject& results, const std::string& key, const std::string& in_base64) {
  if (in_base64.empty()) return;
  const std::string bytes = from_base64(in_base64);
  const bool is_text = valid_utf8(bytes) == bytes;
  results[key] = is_text ? bytes : in_base64;
  if (!is_text) results[key + "-encoding"] = "base64";
}

}  // namespace

Json task_document(const std::string& target, const wire::ExecResult& result) {
  JsonObject results = result.results;
  results["return-code"] = result.code;
  put_stream(results, "stdout", result.output);
  put_stream(results, "stderr", result.error);

  JsonObject task{
      {"id", result.id},
      {wire::is_unit_name(target) ? "unit" : "machine", target},
      {"status", result.code == 0 && !result.timed_out && !result.failure ? "completed" : "failed"},
      {"results", std::move(results)}};
  if (!result.log.empty()) task["log"] = to_json(result.log);
  if (result.failure) task["message"] = *result.failure;
  if (result.truncated) task["message"] = "the output was cut short";
  if (result.timed_out) task["message"] = "timed out";
  return task;
}

}  // namespace drover::cli
