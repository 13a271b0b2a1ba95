// win_copy and win_template. powershell/copy.ps1 lists what their calls hold.

#include <algorithm>

#include "base/text.hpp"
#include "data/formats.hpp"
#include "data/python.hpp"
#include "modules/files/writing.hpp"
#include "modules/system/paths.hpp"
#include "play/actions/delivery.hpp"
#include "play/actions/windows/catalog.hpp"
#include "play/assignment/results.hpp"
#include "play/connection/windows/powershell.hpp"
#include "playbook/keywords.hpp"

namespace drover::play::windows {

using actions::Parcel;
using actions::Step;
using actions::Work;
using data::Dict;
using data::Value;
using modules::Arguments;
using modules::ArgumentSpec;

namespace {

Dict placing_arguments(const Arguments& args) {
  return {{"dest", path_option(args, "dest")},
          {"force", args.flag("force")},
          {"backup", args.flag("backup")}};
}

/// A call that describes the parcel, without its content.
modules::Call call_about_parcel(const Step& step, const Parcel& parcel, Dict arguments) {
  const modules::Content content = parcel.bytes ? modules::content_of_bytes(*parcel.bytes)
                                                : modules::content_of_file(parcel.file);
  arguments.set("checksum", modules::checksum_of(content));
  arguments.set("size", parcel.bytes ? parcel.bytes->size() : fs::file_size(parcel.file));
  modules::Call call = step.call("copy", std::move(arguments));
  call.diff_mode = call.diff_mode && !parcel.is_secret;
  if (!call.diff_mode) return call;

  Dict after = modules::content_diff("", content);
  for (const char* of_the_host : {"before", "after_header"}) after.erase(of_the_host);
  if (const Value text = after.get("after"); text.is_string())
    after.set("after", valid_utf8(text.as_string()));
  call.arguments.set("after", std::move(after));
  return call;
}

/// Sends the calls alone, and then again with their content those that ask for it.
Task<std::vector<Dict>> send_what_differs(Step& step, std::vector<Errand> errands) {
  const std::shared_ptr<Remote> host = step.remote();
  std::vector<Errand> questions;
  questions.reserve(errands.size());
  for (const Errand& errand : errands) questions.push_back({.call = errand.call});
  std::vector<Dict> results = co_await run_errands(*host, std::move(questions));
  if (std::ranges::any_of(results, [](const Dict& one) { return tasks::says(one, "failed"); }))
    co_return results;

  std::vector<std::size_t> positions;
  std::vector<Errand> wanted;
  for (std::size_t position = 0; position < errands.size(); ++position) {
    if (!tasks::says(results[position], "_needs_content")) continue;
    positions.push_back(position);
    wanted.push_back(std::move(errands[position]));
  }
  if (wanted.empty()) co_return results;
  std::vector<Dict> later = co_await run_errands(*host, std::move(wanted));
  for (std::size_t index = 0; index < later.size(); ++index)
    results[positions[index]] = std::move(later[index]);
  co_return results;
}

Task<Dict> send_large_parcel(Step& step, Errand errand) {
  co_return (co_await send_what_differs(step, {std::move(errand)})).front();
}

Work send_parcel(Step& step, Parcel parcel, const Arguments& args) {
  Dict arguments = placing_arguments(args);
  arguments.update({{"_original_basename", parcel.name}, {"src", parcel.file.string()}});
  modules::Call call = call_about_parcel(step, parcel, std::move(arguments));
  if (parcel.bytes && parcel.bytes->size() <= modules::largest_inline_file) {
    call.arguments.set("_content", std::move(*parcel.bytes));
    return call;
  }
  Errand errand{.call = std::move(call),
                .open_content = [parcel = std::move(parcel)] { return stream_of(parcel); }};
  return actions::Exchange(
      [&step, errand = std::move(errand)] { return send_large_parcel(step, errand); });
}

/// Windows would refuse such a name, or take it for another.
void require_windows_name(const fs::path& path) {
  const std::string name = path.filename();
  const auto is_forbidden = [](char letter) {
    return static_cast<unsigned char>(letter) < ' ' ||
           std::string_view(R"(<>:"\|?*)").find(letter) != std::string_view::npos;
  };
  if (std::ranges::any_of(name, is_forbidden) || name.ends_with('.') || name.ends_with(' ') ||
      valid_utf8(name) != name)
    throw Error(ErrorKind::invalid, "cannot copy {}: Windows allows no such name", path.string());
}

/// Copies a tree in one start of PowerShell, and one more if any file differs.
class WindowsTreeCopy {
 public:
  WindowsTreeCopy(Step& step, Arguments args) : step_(step), args_(std::move(args)) {}

  Task<Dict> run(fs::path source) {
    source = source.lexically_normal();
    if (!source.has_filename()) source = source.parent_path();
    const bool is_contents_only = args_.text("src").ends_with('/');
    if (!is_contents_only) require_windows_name(source);
    list(source, is_contents_only ? fs::path() : source.filename());

    Dict sum{{"operation", "folder_copy"},
             {"src", source.string()},
             {"dest", args_.text("dest")},
             {"changed", false}};
    data::List diffs;
    for (const Dict& result : co_await send_what_differs(step_, std::move(errands_))) {
      if (tasks::says(result, "changed")) sum.set("changed", true);
      if (tasks::says(result, "failed") && !sum.contains("failed"))
        sum.update({{"failed", true}, {"msg", result.get("msg")}});
      for (const Value& diff : playbook::as_items(result.get("diff"))) diffs.push_back(diff);
    }
    if (!diffs.empty()) sum.set("diff", std::move(diffs));
    if (!warnings_.empty()) sum.set("warnings", std::move(warnings_));
    co_return sum;
  }

 private:
  void list(const fs::path& folder, const fs::path& inner) {
    if (std::ranges::count(ancestors_, fs::canonical(folder)) > 0)
      throw Error(ErrorKind::invalid, "cannot copy {}: it leads round in a circle",
                  folder.string());
    ancestors_.push_back(fs::canonical(folder));
    errands_.push_back({.call = step_.call("copy", arguments_with("inner_folder", inner))});

    std::map<std::string, std::string> names_by_lower_case;
    for (const std::string& name : modules::names_in(folder)) {
      const fs::path path = folder / name;
      if (fs::is_symlink(path) && !args_.flag("local_follow")) {
        warnings_.emplace_back(fmt::format("the link {} is not copied", path.string()));
        continue;
      }
      require_windows_name(path);
      if (const auto [other, is_new] = names_by_lower_case.emplace(to_lower(name), name); !is_new) {
        throw Error(ErrorKind::invalid, "cannot copy {}: to Windows, '{}' and '{}' are one name",
                    folder.string(), other->second, name);
      }
      if (fs::is_directory(path))
        list(path, inner / name);
      else
        add_file(path, inner / name);
    }
    ancestors_.pop_back();
  }

  /// It is read again if it is needed, so that a whole tree is never in memory.
  void add_file(const fs::path& file, const fs::path& inner) {
    const auto parcel = [this, file] { return parcel_of_file(step_, file, args_.flag("decrypt")); };
    errands_.push_back(
        {.call = call_about_parcel(step_, parcel(), arguments_with("inner_file", inner)),
         .open_content = [parcel] { return stream_of(parcel()); }});
  }

  Dict arguments_with(const char* kind, const fs::path& inner) const {
    Dict arguments = placing_arguments(args_);
    arguments.set(kind, inner.string());
    return arguments;
  }

  Step& step_;
  Arguments args_;
  std::vector<fs::path> ancestors_;
  std::vector<Errand> errands_;
  data::List warnings_;
};

Task<Dict> send_tree(Step& step, Arguments args, fs::path source) {
  WindowsTreeCopy tree(step, std::move(args));
  co_return co_await tree.run(std::move(source));
}

ArgumentSpec with_placing_options(ArgumentSpec spec) {
  using enum modules::OptionType;
  spec.options.push_back({.name = "dest", .required = true});
  spec.options.push_back({.name = "backup", .type = flag});
  spec.options.push_back({.name = "force", .type = flag, .fallback = true});
  return spec;
}

}  // namespace

const ArgumentSpec& copy_spec() {
  using enum modules::OptionType;
  static const ArgumentSpec spec =
      with_placing_options({.options = {{.name = "src"},
                                        {.name = "content", .type = raw},
                                        {.name = "decrypt", .type = flag, .fallback = true},
                                        {.name = "local_follow", .type = flag, .fallback = true},
                                        {.name = "remote_src", .type = flag}},
                            .exclusive = {{"src", "content"}},
                            .one_of = {{"src", "content"}}});
  return spec;
}

Work copy(Step& step) {
  const Arguments args = step.checked_by(copy_spec());
  if (const Value content = args.value("content"); !content.is_none()) {
    const bool is_structure = content.is_dict() || content.is_list();
    return send_parcel(
        step, {.bytes = is_structure ? data::write_json(content) : data::to_str(content)}, args);
  }
  if (args.flag("remote_src")) {
    Dict arguments = placing_arguments(args);
    arguments.set("remote_src", path_option(args, "src"));
    return step.call("copy", std::move(arguments));
  }

  const fs::path source = find_source(step, "files", path_option(args, "src"));
  if (fs::is_directory(source))
    return actions::Exchange([&step, args, source] { return send_tree(step, args, source); });
  step.run.engine.look_outside(source);
  return send_parcel(step, parcel_of_file(step, source, args.flag("decrypt")), args);
}

const ArgumentSpec& template_spec() {
  static const ArgumentSpec spec = [] {
    ArgumentSpec own = with_placing_options({.options = actions::rendering_options()});
    std::ranges::find(own.options, "newline_sequence", &modules::Option::name)->fallback = "\r\n";
    return own;
  }();
  return spec;
}

Work render_template(Step& step) {
  const Arguments args = step.checked_by(template_spec());
  Dict arguments = args.values();
  return send_parcel(step, actions::take_rendered_parcel(step, arguments), args);
}

}  // namespace drover::play::windows
