#include <algorithm>
#include <set>

#include "base/files.hpp"
#include "base/text.hpp"
#include "data/regex.hpp"
#include "modules/builtin/catalog.hpp"
#include "modules/files/checksum.hpp"
#include "modules/files/description.hpp"
#include "modules/files/encoding.hpp"
#include "modules/files/modes.hpp"
#include "modules/system/lines.hpp"
#include "modules/system/local_time.hpp"

namespace drover::modules {
namespace {

/// "-3d" or "10k": a least amount, or with a minus sign a greatest.
std::optional<double> bound_given(const Arguments& args, const char* option,
                                  const std::map<char, double>& units) {
  if (!args.has(option)) return std::nullopt;
  std::string text = to_lower(args.text(option));
  double unit = 1;
  if (!text.empty() && units.contains(text.back())) {
    unit = units.at(text.back());
    text.pop_back();
  }
  if (const auto amount = parse_integer(text)) return static_cast<double>(*amount) * unit;
  throw Error(ErrorKind::invalid, "failed to process {}", option)
      .with_hint("'{}' is no whole number with a unit", args.text(option));
}

bool is_within(std::optional<double> bound, double amount) {
  return !bound || (*bound >= 0 ? amount >= *bound : amount <= -*bound);
}

/// What a path must be like to be found.
class FindCriteria {
 public:
  explicit FindCriteria(const Arguments& args)
      : args_(args),
        patterns_(args.texts("patterns")),
        excludes_(args.texts("excludes")),
        age_(bound_given(args, "age",
                         {{'s', 1}, {'m', 60}, {'h', 3600}, {'d', 86400}, {'w', 604800}})),
        size_(bound_given(args, "size",
                          {{'b', 1}, {'k', 0x1p10}, {'m', 0x1p20}, {'g', 0x1p30}, {'t', 0x1p40}})) {
    if (args.has("mode")) mode_ = resolve_mode(args.value("mode"), 0, 0);
    if (args.has("contains")) contains_.emplace(args.text("contains"));
    // A bad pattern is to fail the task, not to skip a folder.
    matches_any("", patterns_);
    matches_any("", excludes_);
  }

  bool admits(const std::string& path, const FileStatus& status) const {
    const std::string& type = args_.text("file_type");
    const bool is_file = S_ISREG(status.st_mode);
    if ((type == "file" && !is_file) || (type == "directory" && !S_ISDIR(status.st_mode)) ||
        (type == "link" && !S_ISLNK(status.st_mode))) {
      return false;
    }
    const std::string name = base_name(path);
    return (args_.flag("hidden") || !name.starts_with('.')) &&
           (patterns_.empty() || matches_any(name, patterns_)) && !matches_any(name, excludes_) &&
           is_within(age_, now_ - time_of(status)) && has_mode(status.st_mode & permission_bits) &&
           (!is_file || is_within(size_, static_cast<double>(status.st_size))) &&
           (type != "file" || has_content(path));
  }

 private:
  bool matches_any(const std::string& name, const std::vector<std::string>& patterns) const {
    return std::ranges::any_of(patterns, [&](const std::string& pattern) {
      return args_.flag("use_regex") ? data::Regex(pattern).match(name).has_value()
                                     : data::matches_glob(name, pattern);
    });
  }

  double time_of(const FileStatus& status) const {
    const std::string& stamp = args_.text("age_stamp");
    if (stamp == "atime") return in_seconds(status.st_atim);
    return in_seconds(stamp == "ctime" ? status.st_ctim : status.st_mtim);
  }

  bool has_mode(mode_t mode) const {
    return !mode_ || (args_.flag("exact_mode") ? mode == *mode_ : (mode & *mode_) != 0);
  }

  std::string decoded_file(const std::string& path) const {
    const std::string& encoding = args_.text("encoding");
    std::string bytes = read_file(path);
    if (encoding.empty()) return bytes;
    try {
      std::string text = decode_text(std::move(bytes), encoding);
      if (valid_utf8(text).size() == text.size()) return text;
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::invalid) throw;
    }
    throw Error(ErrorKind::invalid,
                "Failed to read the file {} due to an encoding error. current encoding: {}", path,
                encoding);
  }

  bool has_content(const std::string& path) const {
    if (!contains_) return true;
    if (!is_readable(path)) return false;
    if (args_.flag("read_whole_file")) return contains_->search(decoded_file(path)).has_value();
    bool is_found = false;
    const auto look_in = [&](std::string_view text) {
      is_found = is_found || std::ranges::any_of(bare_lines(text), [&](const std::string& line) {
                   return contains_->match(line + '\n').has_value();
                 });
    };
    if (args_.has("encoding")) {
      look_in(decoded_file(path));
      return is_found;
    }
    std::string unfinished;
    read_in_pieces(path, [&](std::string_view piece) {
      const std::size_t whole = piece.rfind('\n') + 1;
      if (whole > 0) look_in(std::exchange(unfinished, "").append(piece.substr(0, whole)));
      unfinished += piece.substr(whole);
    });
    look_in(unfinished);
    return is_found;
  }

  const Arguments& args_;
  std::vector<std::string> patterns_;
  std::vector<std::string> excludes_;
  std::optional<double> age_;
  std::optional<double> size_;
  std::optional<mode_t> mode_;
  std::optional<data::Regex> contains_;
  double now_ = in_seconds(wall_clock());
};

class FindWalk {
 public:
  explicit FindWalk(Context& context)
      : context_(context), args_(context.args), criteria_(context.args) {}

  void search(const std::string& top) {
    try {
      if (!is_folder(top)) throw Error(ErrorKind::invalid, "'{}' is not a directory", top);
      ancestors_.clear();
      walk(top, 1);
    } catch (const Error& error) {
      skip(top, error);
    }
  }

  data::Dict result() const {
    const char* message = "All paths examined";
    if (!skipped_.empty()) message = "Not all paths examined, check warnings for details";
    if (is_full()) message = "Limit of matches reached";
    return {{"files", found_},
            {"matched", found_.size()},
            {"examined", examined_},
            {"skipped_paths", skipped_},
            {"msg", message}};
  }

 private:
  bool is_full() const {
    return args_.has("limit") && std::ssize(found_) >= args_.integer("limit");
  }

  void skip(const std::string& path, const Error& error) {
    skipped_.set(path, error.message());
    context_.warnings.emplace_back(fmt::format("Skipped '{}': {}", path, error.message()));
  }

  void walk(const std::string& folder, std::int64_t depth) {
    std::vector<std::string> names;
    try {
      names = names_in(folder);
    } catch (const Error& error) {
      return skip(folder, error);
    }
    examined_ += names.size();
    // Ansible counts what is one level too deep as examined.
    if (args_.integer("depth") > 0 && depth > args_.integer("depth")) return;

    std::vector<std::string> folders;
    for (const std::string& name : names) {
      if (is_full()) return;
      const std::string path = fs::path(join_path(folder, name)).lexically_normal();
      examine(path);
      if (args_.flag("recurse") && is_folder(path) && (args_.flag("follow") || !is_link(path))) {
        folders.push_back(path);
      }
    }
    const FileStatus status = target_status(folder).value_or(FileStatus{});
    const auto [entry, is_new] = ancestors_.emplace(status.st_dev, status.st_ino);
    if (!is_new) return;  // A link has led in a circle.
    for (const std::string& path : folders) {
      if (!is_full()) walk(path, depth + 1);
    }
    ancestors_.erase(entry);
  }

  void examine(const std::string& path) {
    const std::optional<FileStatus> status = own_status(path);
    if (!status) return skip(path, errno_error("look at " + path));
    if (!criteria_.admits(path, *status)) return;
    data::Dict fields{{"path", path}, {"pw_name", ""}, {"gr_name", ""}};
    fields.update(describe_status(*status, context_.accounts));
    if (S_ISREG(status->st_mode) && args_.flag("get_checksum")) {
      fields.set("checksum", is_readable(path) ? checksum_of(content_of_file(path),
                                                             args_.text("checksum_algorithm"))
                                               : data::Value());
    }
    found_.emplace_back(std::move(fields));
  }

  Context& context_;
  const Arguments& args_;
  FindCriteria criteria_;
  data::List found_;
  data::Dict skipped_;
  std::size_t examined_ = 0;
  std::set<std::pair<dev_t, ino_t>> ancestors_;
};

void run_find(Context& context) {
  if (context.args.has("limit") && context.args.integer("limit") <= 0) {
    throw Error(ErrorKind::invalid, "limit cannot be {}: leave it out for no limit",
                context.args.integer("limit"));
  }
  FindWalk walk(context);
  for (const std::string& top : context.args.texts("paths")) walk.search(top);
  context.result = walk.result();
}

}  // namespace

Module find_module() {
  using enum OptionType;
  std::vector<Option> options{
      {.name = "paths",
       .type = list,
       .required = true,
       .aliases = {"name", "path"},
       .elements = path},
      {.name = "patterns", .type = list, .aliases = {"pattern"}, .elements = string},
      {.name = "excludes", .type = list, .aliases = {"exclude"}, .elements = string},
      {.name = "use_regex", .type = flag},
      {.name = "contains"},
      {.name = "read_whole_file", .type = flag},
      {.name = "encoding"},
      {.name = "file_type", .fallback = "file", .choices = {"any", "directory", "file", "link"}},
      {.name = "age"},
      {.name = "age_stamp", .fallback = "mtime", .choices = {"atime", "ctime", "mtime"}},
      {.name = "size"},
      {.name = "mode", .type = raw},
      {.name = "exact_mode", .type = flag, .fallback = true},
      {.name = "recurse", .type = flag},
      {.name = "depth", .type = integer},
      {.name = "limit", .type = integer},
      {.name = "hidden", .type = flag},
      {.name = "follow", .type = flag},
      {.name = "get_checksum", .type = flag},
      checksum_option()};
  return {.spec = {.options = std::move(options)}, .run = run_find};
}

}  // namespace drover::modules
