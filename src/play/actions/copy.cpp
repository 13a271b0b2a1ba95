#include <algorithm>
#include "data/formats.hpp"
#include "data/python.hpp"
#include "modules/files/checksum.hpp"
#include "modules/system/paths.hpp"
#include "play/actions/delivery.hpp"
#include "play/assignment/results.hpp"
#include "playbook/keywords.hpp"

namespace drover::play::actions {

using data::Dict;
using data::Value;

namespace {

struct FolderOrder {
  fs::path source;
  bool is_contents_only = false;
  bool follows_links = true;
  bool decrypts = true;
  Dict arguments;
};

/// Copies a tree in as few round trips as the sizes of its files allow.
class FolderCopy {
 public:
  FolderCopy(Step& step, FolderOrder order) : step_(step), order_(std::move(order)) {}

  Task<Dict> run() {
    const fs::path dest = data::to_str(order_.arguments.get("dest"));
    list(order_.source, order_.is_contents_only ? dest : dest / order_.source.filename());
    co_await mark_unchanged();
    for (const Entry& entry : entries_) {
      if (entry.is_unchanged) continue;
      Work work = work_for(entry);
      auto* call = std::get_if<modules::Call>(&work);
      if (call) batch_.add(std::move(*call));
      if (!call || batch_.is_full()) co_await send_batch();
      if (!call && !failure_) note(co_await std::get<Exchange>(work)());
      if (failure_) break;
    }
    co_await send_batch();

    Dict result =
        failure_.value_or(Dict{{"dest", (dest / "").string()}, {"src", order_.source.string()}});
    if (!failure_ && only_file_ && entries_.size() == 1) result = *only_file_;
    result.set("changed", is_changed_);
    if (step_.diff_mode && !diffs_.empty()) result.set("diff", diffs_);
    co_return result;
  }

 private:
  enum class Kind { file, link, folder };
  struct Entry {
    Kind kind;
    fs::path source;
    fs::path dest;
    bool is_unchanged = false;
  };

  Kind kind_of(const fs::path& path) const {
    if (fs::is_regular_file(fs::symlink_status(path))) return Kind::file;
    if (is_kept_as_link(path)) return Kind::link;
    return fs::is_directory(path) ? Kind::folder : Kind::file;
  }

  /// A file makes the folders on its way, so a folder is listed only if no file is straight in it.
  void list(const fs::path& folder, const fs::path& dest) {
    ancestors_.push_back(fs::canonical(folder));
    std::vector<Entry> others;
    const std::size_t before = entries_.size();
    for (const std::string& name : modules::names_in(folder)) {
      const fs::path path = folder / name;
      const Kind kind = kind_of(path);
      (kind == Kind::file ? entries_ : others).push_back({kind, path, dest / name});
    }
    if (entries_.size() == before) entries_.push_back({Kind::folder, folder, dest});
    for (const Entry& entry : others) {
      if (entry.kind == Kind::folder)
        list(entry.source, entry.dest);
      else
        entries_.push_back(entry);
    }
    ancestors_.pop_back();
  }

  /// One that leads nowhere, or round in a circle, cannot be followed.
  bool is_kept_as_link(const fs::path& path) const {
    if (!fs::is_symlink(path)) return false;
    std::error_code broken;
    const fs::path target = fs::canonical(path, broken);
    return !order_.follows_links || broken ||
           std::ranges::any_of(ancestors_, [&](const fs::path& ancestor) {
             return (ancestor / "").string().starts_with((target / "").string());
           });
  }

  /// Asks about the small files of a large tree by their checksums, for as long as that pays.
  Task<void> mark_unchanged() {
    constexpr std::size_t fewest_entries = 100;
    if (entries_.size() < fewest_entries || order_.arguments.contains("checksum")) co_return;
    std::size_t at_a_time = 500;
    for (auto next = entries_.begin(); next != entries_.end(); at_a_time = 5000) {
      std::vector<Entry*> asked;
      data::List files;
      for (; next != entries_.end() && asked.size() < at_a_time; ++next) {
        const Value file = describe_small_file(*next);
        if (file.is_none()) continue;
        asked.push_back(&*next);
        files.push_back(file);
      }
      Dict arguments = order_.arguments;
      arguments.set("_files", std::move(files));
      const Dict result = co_await step_.run_call(step_.call("copy", std::move(arguments)));
      const data::List answers = playbook::as_items(result.get("_unchanged"));
      if (answers.size() != asked.size() || std::ranges::count(answers, Value(true)) == 0) break;
      for (std::size_t at = 0; at < asked.size(); ++at)
        asked[at]->is_unchanged = answers[at] == true;
    }
  }

  Value describe_small_file(const Entry& entry) const {
    if (entry.kind != Kind::file) return {};
    const Parcel parcel = parcel_of_file(step_, entry.source, order_.decrypts);
    if (!parcel.bytes) return {};
    return data::List{entry.dest.string(),
                      modules::checksum_of(modules::content_of_bytes(*parcel.bytes)),
                      mode_for(parcel, order_.arguments.get("mode"))};
  }

  Work work_for(const Entry& entry) {
    if (entry.kind == Kind::file) {
      Dict arguments = order_.arguments;
      arguments.set("dest", (entry.dest.parent_path() / "").string());
      return deliver(step_, parcel_of_file(step_, entry.source, order_.decrypts), arguments);
    }
    Dict arguments{{"path", entry.dest.string()}};
    for (const char* name : {"owner", "group", "seuser", "serole", "setype", "selevel"})
      arguments.set(name, order_.arguments.get(name));
    if (entry.kind == Kind::folder)
      arguments.update({{"state", "directory"}, {"mode", order_.arguments.get("directory_mode")}});
    else
      arguments.update({{"state", "link"},
                        {"src", fs::read_symlink(entry.source).string()},
                        {"force", true},
                        {"follow", false}});
    return step_.call("file", std::move(arguments));
  }

  Task<void> send_batch() {
    if (batch_.calls().empty()) co_return;
    for (Dict& result : co_await batch_.send(step_.remote())) note(std::move(result));
  }

  void note(Dict result) {
    if (tasks::says(result, "changed")) {
      is_changed_ = true;
      for (const Value& diff : playbook::as_items(result.get("diff"))) diffs_.push_back(diff);
    }
    if (!failure_ && tasks::says(result, "failed")) failure_ = result;
    if (result.contains("checksum")) only_file_ = std::move(result);
  }

  Step& step_;
  FolderOrder order_;
  std::vector<fs::path> ancestors_;
  std::vector<Entry> entries_;
  Batch batch_;

  bool is_changed_ = false;
  data::List diffs_;
  std::optional<Dict> failure_;
  std::optional<Dict> only_file_;  ///< The result, if the tree turns out to hold one file.
};

Task<Dict> copy_folder(Step& step, FolderOrder order) {
  FolderCopy folder(step, std::move(order));
  co_return co_await folder.run();
}

void check_copy_arguments(const Dict& arguments) {
  const bool has_source = data::is_truthy(arguments.get("src"));
  const bool has_content = !arguments.get("content").is_none();
  if (!has_source && !has_content) throw Error(ErrorKind::invalid, "src (or content) is required");
  if (!data::is_truthy(arguments.get("dest"))) throw Error(ErrorKind::invalid, "dest is required");
  if (has_source && has_content)
    throw Error(ErrorKind::invalid, "src and content are mutually exclusive");
  if (has_content && data::to_str(arguments.get("dest")).ends_with('/'))
    throw Error(ErrorKind::invalid, "can not use content with a dir as dest");
}

}  // namespace

Work copy(Step& step) {
  Dict arguments = step.arguments;
  check_copy_arguments(arguments);
  const bool decrypts = take_flag(arguments, "decrypt", true);
  const Value content = arguments.get("content");
  const Value name = arguments.get("src");
  arguments.erase("content");
  if (take_flag(arguments, "remote_src", false) && content.is_none()) {
    arguments.set("remote_src", true);
    return step.call("copy", std::move(arguments));
  }

  arguments.erase("src");
  const bool follows_links = take_flag(arguments, "local_follow", true);
  if (!content.is_none()) {
    if (arguments.get("mode") == "preserve") arguments.set("mode", "0600");  // As in Ansible.
    const bool is_structure = content.is_dict() || content.is_list();
    return deliver(step,
                   {.bytes = is_structure ? data::write_json(content) : data::to_str(content)},
                   std::move(arguments));
  }
  const fs::path source = find_source(step, "files", name);
  if (!fs::is_directory(source)) {
    step.run.engine.look_outside(source);
    return deliver(step, parcel_of_file(step, source, decrypts), std::move(arguments));
  }
  FolderOrder order{.source = source.has_filename() ? source : source.parent_path(),
                    .is_contents_only = data::to_str(name).ends_with('/'),
                    .follows_links = follows_links,
                    .decrypts = decrypts,
                    .arguments = std::move(arguments)};
  return Exchange([&step, order = std::move(order)] { return copy_folder(step, order); });
}

}  // namespace drover::play::actions
