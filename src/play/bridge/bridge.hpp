#pragma once

#include "play/bridge/channel.hpp"
#include "play/bridge/plugin_folders.hpp"

namespace drover::play::bridge {

using Names = std::vector<std::string>;

/// What Ansible says of a plugin's name.
struct Finding {
  std::string name;  ///< Its full one, after any redirect. Empty if there is no such plugin.

  /// If it could not be found for want of Ansible or of a collection: what to install.
  std::string remedy;

  explicit operator bool() const { return !name.empty(); }
};

/// The way to the user's Ansible: one Python process, started when it is first needed. That only
/// finds and loads plugins. They run in workers, which are forks of it. All calls here block.
class Bridge {
 public:
  /// `waited` is told of each wait for a plugin. Waiting for Python to start is none.
  Bridge(const settings::Settings& settings, const data::Loader& loader, data::Warn warn,
         Channel::Waited waited = nullptr);
  Bridge(const Bridge&) = delete;
  Bridge& operator=(const Bridge&) = delete;
  ~Bridge();

  /// Where drover's own Python is, if not under libexec.
  void set_home(fs::path folder) { home_ = std::move(folder); }

  /// The plugins in these folders serve the whole run from now on.
  void add_playbook_folder(const fs::path& folder);
  void add_role_folder(const fs::path& folder);
  const PluginFolders& own_plugins() const { return own_plugins_; }

  /// A module may be an action too. `collections` are searched first, for a short name.
  const Finding& find(Kind kind, const std::string& name, const Names& collections = {});

  /// Whether the user's own plugins, or one of `collections`, take this built-in module's name.
  bool replaces_module(const std::string& written, const Names& collections);

  /// Lets Python load Ansible while the run goes on. This alone does not block.
  void start_early();

  /// Throws what stands in the way of using Ansible, if anything does. `what` needs it.
  void require_ansible(std::string_view what);

  /// By its documentation, with the aliases. None if that does not tell.
  std::optional<Names> options_of_module(const std::string& name, const Names& collections);

  /// Whether a key of `module_defaults`, which may be a group, means this module.
  bool defaults_apply(const std::string& key, const std::string& module, const Names& collections);

  /// Also one that came with Ansible. None if it is not installed.
  std::optional<fs::path> collection_folder(const std::string& name);

  /// The path of the Python that is used, or would be.
  std::string python();

  std::shared_ptr<Channel> start_worker();

  /// The worker for templates. Each task has its own, so that none finds what another left.
  std::shared_ptr<Channel> template_worker();
  std::uint64_t new_task() { return task_ = ++tasks_begun_; }
  void resume_task(std::uint64_t task) { task_ = task; }

  /// Answers what any Python process may ask.
  data::Value serve(const data::Dict& request) const;

  /// Rises with each folder that has plugins.
  int generation() const { return generation_; }

 private:
  const Names& python_words();
  bool start();
  void launch();
  std::string greet();
  data::Value ask(const data::Dict& request, int socket = -1);
  const data::Value& ask_once(const data::Dict& request);

  const settings::Settings& settings_;
  const data::Loader& loader_;
  data::Warn warn_;
  Channel::Waited waited_;

  fs::path home_ = own_program().parent_path().parent_path() / "libexec/drover/bridge";
  PluginFolders own_plugins_;
  std::set<fs::path> seen_folders_;
  data::List playbook_folders_;
  data::List role_folders_;
  int generation_ = 0;
  int generation_sent_ = -1;

  std::optional<Names> python_words_;
  std::optional<std::string> obstacle_;  ///< None until it is tried, and empty if it started.
  pid_t pid_ = 0;
  std::optional<Channel> server_;
  std::map<std::string, data::Value> answers_;
  std::map<std::tuple<Kind, std::string, Names>, Finding> findings_;

  std::shared_ptr<Channel> template_worker_;
  std::uint64_t task_of_worker_ = 0;
  std::uint64_t task_ = 0;
  std::uint64_t tasks_begun_ = 0;
};

}  // namespace drover::play::bridge
