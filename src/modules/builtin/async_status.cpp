#include "base/files.hpp"
#include "data/formats.hpp"
#include "modules/builtin/catalog.hpp"
#include "modules/jobs.hpp"
#include "modules/system/paths.hpp"

namespace drover::modules {
namespace {

void run_async_status(Context& context) {
  const std::string& id = context.args.text("jid");
  const std::string file = join_path(jobs_folder(context.args.value("_async_dir")), id);
  data::Dict& result = context.result;
  result = {{"ansible_job_id", id}, {"results_file", file}, {"started", true},
            {"finished", true},     {"stdout", ""},         {"stderr", ""}};
  if (id.find('/') != id.npos || !path_exists(file) || is_folder(file)) {
    throw Error(ErrorKind::not_found, "could not find job");
  }
  if (context.args.text("mode") == "cleanup") {
    if (!context.check_mode) fs::remove(file);
    result.erase("results_file");
    result.update({{"erased", file}, {"started", false}, {"finished", false}});
    return;
  }
  result.update(data::read_json(read_file(file)).as_dict());
  context.changed = result.get("changed") == data::Value(true);
}

}  // namespace

Module async_status_module() {
  return {
      .spec = {.options = {{.name = "jid", .required = true},
                           {.name = "mode", .fallback = "status", .choices = {"status", "cleanup"}},
                           {.name = "_async_dir"}}},
      .run = run_async_status};
}

}  // namespace drover::modules
