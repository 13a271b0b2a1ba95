#include <fcntl.h>

#include "async/descriptors.hpp"
#include "async/semaphore.hpp"
#include "data/python.hpp"
#include "modules/system/paths.hpp"
#include "modules/transfer/agent/archive_reader.hpp"
#include "play/actions/delivery.hpp"
#include "play/assignment/results.hpp"

namespace drover::play::actions {

using data::Dict;
using data::Value;

namespace {

/// Empty for what cannot be read here. The host then gets the archive, and says what is wrong.
std::string packed_listing_of(const fs::path& file) {
  try {
    return modules::pack_listing(
        modules::list_archive(open_file(file, O_RDONLY), modules::read_with_libarchive));
  } catch (const Error&) {
    return "";
  }
}

/// An archive is read once for all hosts, and again only if the play has changed it.
Task<Value> shared_listing_of(fs::path file) {
  using Version = std::tuple<dev_t, ino_t, off_t, std::time_t, long>;
  static std::map<Version, Value> listings;
  static async::Semaphore readers{1};

  const std::optional<modules::FileStatus> status = modules::target_status(file);
  if (!status) throw errno_error("read " + file.string());
  const Version version{status->st_dev, status->st_ino, status->st_size, status->st_ctim.tv_sec,
                        status->st_ctim.tv_nsec};
  const async::Semaphore::Permit turn = co_await readers.acquire();
  if (!listings.contains(version)) {
    std::string packed;
    co_await async::off_loop([&] { packed = packed_listing_of(file); });
    listings[version] = packed.empty() ? Value() : Value(std::move(packed));
  }
  co_return listings[version];
}

bool fits_in_call(const Parcel& parcel) {
  return parcel.bytes && parcel.bytes->size() <= modules::largest_inline_file;
}

Parcel archive_parcel(const Step& step, const Value& name, bool decrypts) {
  const fs::path file = find_source(step, "files", name);
  step.run.engine.look_outside(file);
  return parcel_of_file(step, file, decrypts);
}

/// Sends no more than the host turns out to need.
Task<Dict> send_archive(Step& step, modules::Call call, bool decrypts) {
  // With `creates` met, the archive need not even exist.
  if (data::is_truthy(call.arguments.get("creates"))) {
    Dict result = co_await step.run_call(call);
    if (!tasks::says(result, "_needs_content")) co_return result;
  }
  Parcel parcel = archive_parcel(step, call.arguments.get("_original_src"), decrypts);
  if (fits_in_call(parcel)) {
    call.arguments.set("_content", std::move(*parcel.bytes));
    co_return co_await step.run_call(std::move(call));
  }
  if (!parcel.is_secret) {
    modules::Call question = call;
    question.arguments.set("_listing", co_await shared_listing_of(parcel.file));
    Dict result = co_await step.run_call(std::move(question));
    if (!tasks::says(result, "_needs_content")) co_return result;
  }
  const std::shared_ptr<Remote> remote = step.remote();
  call.arguments.set("src", co_await remote->upload(stream_of(std::move(parcel)), ""));
  co_return co_await step.run_call(std::move(call));
}

}  // namespace

Work unarchive(Step& step) {
  Dict arguments = step.arguments;
  if (!arguments.get("copy").is_none() && !arguments.get("remote_src").is_none()) {
    throw Error(ErrorKind::invalid, "parameters are mutually exclusive: copy|remote_src");
  }
  const Value name = arguments.get("src");
  if (!data::is_truthy(name) || !data::is_truthy(arguments.get("dest"))) {
    throw Error(ErrorKind::invalid, "src (or content) and dest are required");
  }
  const bool decrypts = take_flag(arguments, "decrypt", true);
  if (take_flag(arguments, "remote_src", false) || !take_flag(arguments, "copy", true)) {
    return step.call("unarchive", std::move(arguments));
  }

  arguments.erase("src");
  arguments.set("_original_src", name);
  modules::Call call = step.call("unarchive", std::move(arguments));
  if (!data::is_truthy(call.arguments.get("creates"))) {
    if (Parcel parcel = archive_parcel(step, name, decrypts); fits_in_call(parcel)) {
      call.arguments.set("_content", std::move(*parcel.bytes));
      return call;
    }
  }
  return Exchange(
      [&step, call = std::move(call), decrypts] { return send_archive(step, call, decrypts); });
}

}  // namespace drover::play::actions
