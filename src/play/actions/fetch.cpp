#include <fcntl.h>
#include <algorithm>
#include "base/random.hpp"
#include "data/python.hpp"
#include "modules/files/checksum.hpp"
#include "play/actions/action.hpp"
#include "play/actions/specs.hpp"
#include "play/assignment/results.hpp"

namespace drover::play::actions {

using data::Dict;
using data::Value;

namespace {

bool lies_inside(const fs::path& file, const fs::path& folder) {
  const fs::path way = fs::weakly_canonical(file).lexically_relative(fs::weakly_canonical(folder));
  return !way.empty() && way != "." && *way.begin() != "..";
}

/// `source` may be the host's own text, so the place must be shown to be under `dest`.
fs::path fetched_place(const Step& step, const modules::Arguments& args, const fs::path& source) {
  const fs::path dest = step.run.engine.options().base_folder / args.text("dest");
  if (args.flag("flat") && dest.has_filename()) {
    if (fs::is_directory(dest))
      throw Error(ErrorKind::invalid, "dest is an existing directory")
          .with_hint("end it with a slash to fetch the file into it");
    return dest.lexically_normal();
  }
  const fs::path folder = args.flag("flat") ? dest : dest / step.host;
  fs::path place = (folder / (args.flag("flat") ? source.filename() : source.relative_path()))
                       .lexically_normal();
  if (place.native().find('\0') != std::string::npos || !lies_inside(place, folder) ||
      !lies_inside(place, dest))
    throw Error(ErrorKind::invalid, "Detected directory traversal: {} is not inside {}",
                place.string(), folder.string());
  return place;
}

/// A download in progress, beside its place. It goes unless it is renamed.
class PartialFile {
 public:
  explicit PartialFile(const fs::path& place)
      : path_(place.parent_path() / (".drover-" + SecureRandom().token())) {
    fs::create_directories(place.parent_path());
    opened_ = open_file(path_, O_WRONLY | O_CREAT | O_EXCL, 0666);
    if (fs::exists(place)) fs::permissions(path_, fs::status(place).permissions());
  }
  PartialFile(const PartialFile&) = delete;
  PartialFile& operator=(const PartialFile&) = delete;
  ~PartialFile() {
    std::error_code ignored;
    fs::remove(path_, ignored);
  }

  void append(std::string_view bytes) const { write_all(opened_.get(), bytes); }
  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
  Descriptor opened_;
};

std::string local_checksum(const fs::path& file, std::string_view algorithm = "sha1") {
  return modules::checksum_of(modules::content_of_file(file), algorithm);
}

/// Why there is nothing to fetch, if that is so.
std::optional<std::string> fetch_obstacle(const Dict& answer) {
  const Value status = answer.get("stat");
  if (!status.is_dict()) return data::to_str(answer.get("msg"));
  if (!tasks::says(status.as_dict(), "exists")) return "the remote file does not exist";
  if (tasks::says(status.as_dict(), "isdir"))
    return "remote file is a directory, fetch cannot work on directories";
  if (!status.find("checksum")) return "the remote file cannot be read";
  return std::nullopt;
}

Task<Dict> fetch_file(Step& step, modules::Arguments args) {
  const std::string& source = args.text("src");
  const Dict answer = co_await step.run_call(step.call(
      "stat",
      {{"path", source}, {"follow", true}, {"get_mime", false}, {"get_attributes", false}}));
  if (const auto obstacle = fetch_obstacle(answer)) {
    const bool fails = args.flag("fail_on_missing");
    co_return Dict{{"file", source},
                   {"failed", fails},
                   {"msg", fails ? *obstacle : *obstacle + ", not transferring, ignored"}};
  }
  const Dict status = answer.get("stat").as_dict();
  const std::string path = data::to_str(status.get("path"));
  // The host says where a home is, but must not choose the file's name.
  fs::path named = source;
  if (source.starts_with('~')) named = fs::path(path).replace_filename(named.filename());
  const fs::path place = fetched_place(step, args, named);
  Dict result{{"changed", false}, {"file", source}, {"dest", place.string()}};

  std::string checksum = fs::is_regular_file(place) ? local_checksum(place) : "";
  if (checksum.empty() || status.get("checksum") != checksum) {
    const PartialFile partial(place);
    const std::shared_ptr<Remote> remote = step.remote();
    co_await remote->download(path, [&](std::string_view bytes) { partial.append(bytes); });
    checksum = local_checksum(partial.path());
    if (args.flag("validate_checksum") && status.get("checksum") != checksum)
      throw Error(ErrorKind::failed, "checksum mismatch: {} changed while it was fetched", source);
    fs::rename(partial.path(), place);
    result.update({{"changed", true},
                   {"remote_md5sum", nullptr},
                   {"remote_checksum", status.get("checksum")}});
  }
  result.update({{"md5sum", local_checksum(place, "md5")}, {"checksum", checksum}});
  co_return result;
}

}  // namespace

const modules::ArgumentSpec& fetch_spec() {
  using enum modules::OptionType;
  static const modules::ArgumentSpec spec{
      .options = {{.name = "src", .required = true},
                  {.name = "dest", .type = path, .required = true},
                  {.name = "flat", .type = flag},
                  {.name = "fail_on_missing", .type = flag, .fallback = true},
                  {.name = "validate_checksum", .type = flag, .fallback = true}}};
  return spec;
}

Work fetch(Step& step) {
  const modules::Arguments args = step.checked_by(fetch_spec());
  if (step.check_mode)
    return Dict{{"skipped", true}, {"msg", "check mode not (yet) supported for this module"}};
  return Exchange([&step, args] { return fetch_file(step, args); });
}

}  // namespace drover::play::actions
