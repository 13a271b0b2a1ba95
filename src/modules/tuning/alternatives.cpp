#include <algorithm>

#include "base/text.hpp"
#include "modules/system/paths.hpp"
#include "modules/tuning/catalog.hpp"
#include "modules/tuning/link_group.hpp"
#include "modules/tuning/settings.hpp"

namespace drover::modules {
namespace {

constexpr std::int64_t default_alternative_priority = 50;

const std::string& alternative_path(const Arguments& args, const char* option) {
  const std::string& path = args.text(option);
  if (!path.starts_with('/') || single_line(option, path) != path) {
    throw Error(ErrorKind::invalid, "{} must be an absolute path, not '{}'", option, path);
  }
  return path;
}

struct FollowerLink {
  std::string name;
  std::string link;
  std::string path;
};

std::vector<FollowerLink> wanted_followers(const Arguments& args) {
  std::vector<FollowerLink> followers;
  if (!args.has("subcommands")) return followers;
  const ArgumentSpec spec{
      .options = {{.name = "name", .required = true},
                  {.name = "link", .type = OptionType::path, .required = true},
                  {.name = "path", .type = OptionType::path, .required = true}}};
  const data::Value given = args.value("subcommands");
  for (const data::Value& item : given.as_list()) {
    const Arguments one("alternatives", spec, item.as_dict());
    followers.push_back({single_word("name", one.text("name")), alternative_path(one, "link"),
                         alternative_path(one, "path")});
  }
  return followers;
}

data::List described_followers(const std::vector<FollowerLink>& followers) {
  data::List list;
  for (const auto& [name, link, path] : followers) {
    list.emplace_back(data::Dict{{"name", name}, {"link", link}, {"path", path}});
  }
  return list;
}

/// One path among those that a name may stand for.
class Alternative {
 public:
  explicit Alternative(Context& context)
      : context_(context),
        name_(single_word("name", context.args.text("name"))),
        path_(alternative_path(context.args, "path")),
        followers_(wanted_followers(context.args)),
        tool_(require_tool("update-alternatives", "dpkg or chkconfig")),
        group_(parse_link_group(try_settings_tool({tool_, "--display", name_}).out)) {}

  void converge() {
    const std::string& state = context_.args.text("state");
    if (state == "absent") {
      if (group_.choices.contains(path_)) remove();
    } else if (!is_installed()) {
      install();
    }
    if (state == "selected" && group_.current != path_) {
      change({"--set", name_, path_}, fmt::format("Set alternative '{}' for '{}'.", path_, name_));
      after_.set("state", "selected");
    } else if (state == "auto" && group_.is_manual) {
      change({"--auto", name_}, fmt::format("Set alternative to auto for '{}'.", name_));
      after_.set("state", "present");
    }
    context_.result.set("msg", join(messages_, " "));
    if (context_.diff_mode) {
      context_.result.set("diff", data::Dict{{"before", before()}, {"after", after_}});
    }
  }

 private:
  bool is_installed() const {
    const auto found = group_.choices.find(path_);
    if (found == group_.choices.end()) return false;
    const Arguments& args = context_.args;
    if (args.has("priority") && args.integer("priority") != found->second.priority) return false;
    if (!args.has("subcommands")) return true;
    std::map<std::string, std::string> paths;
    for (const auto& [name, link, path] : followers_) {
      const auto known = group_.follower_links.find(name);
      if (known != group_.follower_links.end() && known->second != link) return false;
      paths[name] = path;
    }
    return paths == found->second.followers;
  }

  std::int64_t priority() const {
    if (context_.args.has("priority")) return context_.args.integer("priority");
    const auto found = group_.choices.find(path_);
    return found != group_.choices.end() ? found->second.priority : default_alternative_priority;
  }

  void install() {
    if (!path_exists(path_)) {
      throw Error(ErrorKind::not_found, "Specified path {} does not exist", path_);
    }
    const Arguments& args = context_.args;
    const std::string link =
        args.text("link").empty() ? group_.link : alternative_path(args, "link");
    if (link.empty()) {
      throw Error(ErrorKind::invalid, "link is required to install an alternative for {}", name_);
    }
    std::vector<std::string> words{"--install", link, name_, path_, std::to_string(priority())};
    for (const FollowerLink& one : followers_) {
      words.insert(words.end(), {"--slave", one.link, one.name, one.path});
    }
    change(std::move(words), fmt::format("Install alternative '{}' for '{}'.", path_, name_));
    after_ = {{"state", "present"},
              {"path", path_},
              {"family", nullptr},
              {"priority", priority()},
              {"link", link}};
    if (!followers_.empty()) after_.set("subcommands", described_followers(followers_));
  }

  void remove() {
    change({"--remove", name_, path_},
           fmt::format("Remove alternative '{}' from '{}'.", path_, name_));
    after_ = {{"state", "absent"}};
  }

  void change(std::vector<std::string> words, std::string message) {
    words.insert(words.begin(), tool_);
    if (!context_.check_mode) run_settings_tool(context_, words);
    context_.changed = true;
    messages_.push_back(std::move(message));
  }

  data::Dict before() const {
    if (group_.choices.empty()) return {};
    const auto found = group_.choices.find(path_);
    if (found == group_.choices.end()) return {{"state", "absent"}};
    data::Dict fields{
        {"state", group_.is_manual && group_.current != path_ ? "selected" : "present"},
        {"path", path_},
        {"priority", found->second.priority},
        {"link", group_.link}};
    std::vector<FollowerLink> followers;
    for (const auto& [name, path] : found->second.followers) {
      const auto link = group_.follower_links.find(name);
      followers.push_back({name, link != group_.follower_links.end() ? link->second : "", path});
    }
    if (!followers.empty()) fields.set("subcommands", described_followers(followers));
    return fields;
  }

  Context& context_;
  std::string name_;
  std::string path_;
  std::vector<FollowerLink> followers_;
  std::string tool_;
  LinkGroup group_;
  std::vector<std::string> messages_;
  data::Dict after_;  ///< For the diff.
};

void run_alternatives(Context& context) {
  Alternative(context).converge();
}

}  // namespace

Module alternatives_module() {
  using enum OptionType;
  std::vector<Option> options{
      {.name = "name", .required = true},
      {.name = "path", .type = path},
      {.name = "family", .needs_python = true},
      {.name = "link", .type = path},
      {.name = "priority", .type = integer},
      {.name = "state",
       .fallback = "selected",
       .choices = {"present", "selected", "auto", "absent"}},
      {.name = "subcommands", .type = list, .aliases = {"slaves"}, .elements = dict}};
  return {.spec = {.options = std::move(options), .one_of = {{"path", "family"}}},
          .run = run_alternatives,
          .collection = "community.general"};
}

}  // namespace drover::modules
