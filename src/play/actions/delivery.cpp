#include "play/actions/delivery.hpp"
#include <fcntl.h>
#include "data/python.hpp"
#include "modules/files/checksum.hpp"
#include "modules/system/paths.hpp"
#include "play/assignment/results.hpp"

namespace drover::play::actions {

using data::Dict;

namespace {

void add_checksum(modules::Call& call, const Parcel& parcel) {
  if (data::is_truthy(call.arguments.get("checksum"))) return;
  call.arguments.set("checksum",
                     modules::checksum_of(parcel.bytes ? modules::content_of_bytes(*parcel.bytes)
                                                       : modules::content_of_file(parcel.file)));
}

/// None if it has to go as any large file does. modules/protocol.hpp has the steps.
Task<std::optional<Dict>> deliver_huge(Step& step, const fs::path& file, modules::Call call) {
  const auto modified = fs::last_write_time(file);
  call.arguments.set("_size", fs::file_size(file));
  Dict result = co_await step.run_call(call);
  if (tasks::says(result, "_needs_checksum")) co_return std::nullopt;
  if (!result.contains("_draft_folder")) co_return result;

  modules::RunningChecksum checksum;
  const auto hashed = [&checksum, next = stream_of({.file = file})] {
    std::string piece = next();
    checksum.add(piece);
    return piece;
  };
  const std::shared_ptr<Remote> remote = step.remote();
  call.arguments.set("src",
                     co_await remote->upload(hashed, result.get("_draft_folder").as_string()));
  // If it was changed meanwhile, the host has a mixture, which its usual check then refuses.
  if (fs::last_write_time(file) != modified) {
    call.arguments.erase("_size");
    add_checksum(call, {.file = file});
  } else {
    call.arguments.update({{"checksum", checksum.finish()},
                           {"_wants_md5", step.task.keyword("register") != nullptr}});
  }
  co_return co_await step.run_call(std::move(call));
}

Task<Dict> deliver_large(Step& step, Parcel parcel, modules::Call call) {
  if (!parcel.bytes && !call.check_mode && !data::is_truthy(call.arguments.get("checksum")) &&
      fs::file_size(parcel.file) >= modules::smallest_huge_file) {
    if (auto done = co_await deliver_huge(step, parcel.file, call)) co_return std::move(*done);
  }
  add_checksum(call, parcel);
  Dict result = co_await step.run_call(call);
  if (!tasks::says(result, "_needs_content")) co_return result;
  const std::shared_ptr<Remote> remote = step.remote();
  call.arguments.set("src", co_await remote->upload(stream_of(std::move(parcel)), ""));
  co_return co_await step.run_call(std::move(call));
}

}  // namespace

Parcel parcel_of_file(const Step& step, const fs::path& file, bool decrypts) {
  if (!fs::is_regular_file(file))
    throw Error(ErrorKind::invalid, "{} is not a regular file", file.string());
  Parcel parcel{.name = file.filename(), .file = file};
  const Descriptor opened = open_file(file, O_RDONLY);
  std::string beginning = read_some(opened.get());
  parcel.is_secret = decrypts && data::Vault::is_encrypted(beginning);
  if (parcel.is_secret)
    parcel.bytes = step.run.options.loader.read(file);
  else if (fs::file_size(file) <= modules::largest_inline_file)
    parcel.bytes = std::move(beginning) + read_to_end(opened.get());
  return parcel;
}

std::function<std::string()> stream_of(Parcel parcel) {
  if (!parcel.bytes)
    return [opened = std::make_shared<Descriptor>(open_file(parcel.file, O_RDONLY))] {
      return read_some(opened->get());
    };
  return [bytes = std::move(*parcel.bytes), sent = std::size_t{0}]() mutable {
    std::string piece = bytes.substr(sent, modules::largest_inline_file);
    sent += piece.size();
    return piece;
  };
}

data::Value mode_for(const Parcel& parcel, const data::Value& given) {
  if (given != "preserve" || parcel.file.empty()) return given;
  return fmt::format("0{:03o}", static_cast<unsigned>(fs::status(parcel.file).permissions()));
}

Work deliver(Step& step, Parcel parcel, Dict arguments) {
  if (arguments.contains("mode")) arguments.set("mode", mode_for(parcel, arguments.get("mode")));
  if (!parcel.name.empty()) arguments.set("_original_basename", parcel.name);

  modules::Call call = step.call("copy", std::move(arguments));
  if (parcel.is_secret) call.diff_mode = false;
  if (parcel.bytes && parcel.bytes->size() <= modules::largest_inline_file) {
    add_checksum(call, parcel);
    call.arguments.set("_content", std::move(*parcel.bytes));
    return call;
  }
  return Exchange([&step, parcel = std::move(parcel), call = std::move(call)] {
    return deliver_large(step, parcel, call);
  });
}

bool take_flag(Dict& arguments, const char* name, bool fallback) {
  const data::Value flag =
      tasks::convert_setting(name, arguments.get(name), modules::OptionType::flag, {});
  arguments.erase(name);
  return flag.is_none() ? fallback : flag.as_bool();
}

fs::path find_source(const Step& step, const std::string& subfolder, const data::Value& name) {
  const std::string text = data::to_str(name);
  return step.templar.find_file(subfolder,
                                text.starts_with('~') ? modules::expand_path(text) : text);
}

}  // namespace drover::play::actions
