#include <unistd.h>

#include "base/files.hpp"
#include "modules/debian/catalog.hpp"
#include "modules/debian/dpkg_status.hpp"
#include "modules/debian/ppa.hpp"
#include "modules/debian/source_lists.hpp"
#include "modules/debian/tools.hpp"
#include "modules/files/modes.hpp"
#include "modules/files/writing.hpp"
#include "modules/system/paths.hpp"
#include "modules/system/reading.hpp"

namespace drover::modules {
namespace {

constexpr const char* apt_lists_folder = "/etc/apt/sources.list.d";

/// One list of sources. An empty text stands for no file.
struct AptListEdit {
  std::string path;
  std::string before;
  std::string after;
  data::Value mode_before;  ///< None if there was no file.
  data::Value mode_after;
};

AptListEdit read_apt_list(const std::string& path) {
  const std::optional<FileStatus> status = target_status(path);
  if (!status) return {.path = path};
  const std::string text = read_file(path);
  const data::Value mode = status->st_mode & permission_bits;
  return {.path = path, .before = text, .after = text, .mode_before = mode, .mode_after = mode};
}

std::vector<AptListEdit> read_apt_lists() {
  std::vector<AptListEdit> lists{read_apt_list("/etc/apt/sources.list")};
  for (const std::string& name : names_if_any(apt_lists_folder)) {
    const std::string path = join_path(apt_lists_folder, name);
    if (name.ends_with(".list") && !name.starts_with('.') && !is_folder(path)) {
      lists.push_back(read_apt_list(path));
    }
  }
  return lists;
}

std::string checked_apt_source(const std::string& repo) {
  const std::optional<AptSourceLine> line = parse_apt_source_line(repo);
  if (!line || !line->is_enabled) {
    throw Error(ErrorKind::invalid, "Invalid repository string: {}", repo)
        .with_hint("write it as `deb [OPTIONS] URI SUITE COMPONENT...` or `ppa:OWNER/NAME`");
  }
  return line->source;
}

/// Only the lists that change.
std::vector<AptListEdit> plan_apt_list_edits(const Arguments& args, const std::string& source,
                                             const std::string& usual_name) {
  std::vector<AptListEdit> lists = read_apt_lists();
  bool must_be_added = args.text("state") == "present";
  for (AptListEdit& list : lists) {
    if (args.text("state") == "absent") {
      list.after = without_apt_source(list.before, source);
    } else if (auto enabled = with_apt_source_enabled(list.before, source)) {
      list.after = std::move(*enabled);
      must_be_added = false;
    }
  }
  if (must_be_added) {
    const std::string name = args.text("filename").empty() ? usual_name : args.text("filename");
    AptListEdit list = read_apt_list(fs::path(apt_lists_folder) / (name + ".list"));
    if (!list.after.empty() && !list.after.ends_with('\n')) list.after += '\n';
    // A list outside apt's folder has not been searched yet.
    list.after = with_apt_source_enabled(list.before, source).value_or(list.after + source + "\n");
    if (list.mode_after.is_none()) list.mode_after = "0644";
    if (args.has("mode")) list.mode_after = args.value("mode");
    lists.push_back(std::move(list));
  }
  std::erase_if(lists, [](const AptListEdit& list) { return list.after == list.before; });
  return lists;
}

void write_apt_list(Context& context, const std::string& path, const std::string& text,
                    const data::Value& mode) {
  if (text.empty()) {
    if (unlink(path.c_str()) != 0 && errno != ENOENT) throw errno_error("remove " + path);
    return;
  }
  make_folders(context, folder_of(path));
  Attributes attributes(context, mode);
  install_file(context, real_path(path), content_of_bytes(text), attributes);
}

/// A source that apt cannot read would fail every later update, so it is taken back.
void apply_apt_list_edits(Context& context, const std::vector<AptListEdit>& edits) {
  for (const AptListEdit& edit : edits) {
    write_apt_list(context, edit.path, edit.after, edit.mode_after);
  }
  context.changed = true;
  if (!context.args.flag("update_cache")) return;
  try {
    update_apt_lists(context);
  } catch (const Error&) {
    for (const AptListEdit& edit : edits) {
      write_apt_list(context, edit.path, edit.before, edit.mode_before);
    }
    context.changed = false;
    throw;
  }
}

void report_apt_list_edits(Context& context, const std::vector<AptListEdit>& edits) {
  data::List added;
  data::List removed;
  data::List diffs;
  for (const AptListEdit& edit : edits) {
    if (edit.before.empty()) added.emplace_back(edit.path);
    if (edit.after.empty()) removed.emplace_back(edit.path);
    if (!context.diff_mode) continue;
    diffs.emplace_back(data::Dict{{"before", edit.before},
                                  {"after", edit.after},
                                  {"before_header", edit.before.empty() ? "/dev/null" : edit.path},
                                  {"after_header", edit.after.empty() ? "/dev/null" : edit.path}});
  }
  context.changed = !edits.empty();
  context.result.update({{"repo", context.args.text("repo")},
                         {"state", context.args.text("state")},
                         {"sources_added", added},
                         {"sources_removed", removed},
                         {"diff", diffs}});
}

void run_apt_repository(Context& context) {
  const Arguments& args = context.args;
  require_usual_dpkg_database();
  std::optional<Ppa> ppa;
  if (Ppa::is_meant_by(args.text("repo"))) ppa.emplace(context);
  const std::string source = ppa ? ppa->source() : checked_apt_source(args.text("repo"));
  const std::vector<AptListEdit> edits =
      plan_apt_list_edits(args, source, ppa ? ppa->list_name() : apt_list_name(source));
  if (!edits.empty() && !context.check_mode) {
    if (ppa && args.text("state") == "present") ppa->trust();
    apply_apt_list_edits(context, edits);
  }
  report_apt_list_edits(context, edits);
}

}  // namespace

Module apt_repository_module() {
  std::vector<Option> options{
      {.name = "repo", .required = true},
      {.name = "state", .fallback = "present", .choices = {"absent", "present"}},
      {.name = "filename"},
      {.name = "mode", .type = OptionType::raw},
      {.name = "codename"},
      {.name = "update_cache",
       .type = OptionType::flag,
       .fallback = true,
       .aliases = {"update-cache"}},
      {.name = "validate_certs", .type = OptionType::flag, .fallback = true},
      // It is about a library that this module does not need.
      {.name = "install_python_apt", .type = OptionType::flag}};
  return {.spec = {.options = with_apt_retry_options(std::move(options))},
          .run = run_apt_repository,
          .needs_agent = [](const Arguments& args) {
            return args.text("state") == "present" && Ppa::is_meant_by(args.text("repo"));
          }};
}

}  // namespace drover::modules
