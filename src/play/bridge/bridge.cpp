#include "play/bridge/bridge.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "base/text.hpp"
#include "data/formats.hpp"
#include "data/python.hpp"
#include "modules/catalog.hpp"
#include "play/bridge/interpreter.hpp"
#include "playbook/library.hpp"

namespace drover::play::bridge {

using data::Dict;
using data::List;
using data::Value;

namespace {

constexpr const char* install_ansible =
    "install ansible-core 2.14 to 2.20, or set DROVER_PYTHON to a Python that has it";

std::pair<Descriptor, Descriptor> make_socket_pair() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw errno_error("make a socket for Python");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

template <typename Texts>
List texts_as_list(const Texts& texts) {
  List items;
  for (const auto& text : texts) items.emplace_back(std::string(text));
  return items;
}

const char* name_of_kind(Kind kind) {
  constexpr std::array names{"module", "filter", "test", "lookup", "vars"};
  return names.at(static_cast<std::size_t>(kind));
}

std::string install_collection(const std::string& name) {
  return fmt::format("run `ansible-galaxy collection install {}`", name);
}

/// `files` lists each with what stops it.
std::string remedy_for_unloadable(const Value& files) {
  if (files.is_none() || files.as_list().empty()) return "";
  Names listed;
  for (const Value& file : files.as_list()) listed.push_back(file.as_string());
  return "it may be in a plugin that Ansible cannot load; mend that, or install what it imports: " +
         join(listed, ", ");
}

}  // namespace

Bridge::Bridge(const settings::Settings& settings, const data::Loader& loader, data::Warn warn,
               Channel::Waited waited)
    : settings_(settings),
      loader_(loader),
      warn_(std::move(warn)),
      waited_(std::move(waited)),
      own_plugins_(settings) {}

Bridge::~Bridge() {
  template_worker_.reset();
  server_.reset();
  if (pid_ != 0) reap_process(pid_);
}

void Bridge::add_playbook_folder(const fs::path& folder) {
  if (std::ranges::count(playbook_folders_, Value(folder.string())) > 0) return;
  own_plugins_.add(folder);
  playbook_folders_.emplace_back(folder.string());
  ++generation_;
}

void Bridge::add_role_folder(const fs::path& folder) {
  if (!seen_folders_.insert(folder).second || !own_plugins_.add(folder)) return;
  role_folders_.emplace_back(folder.string());
  ++generation_;
}

const Names& Bridge::python_words() {
  if (!python_words_) python_words_ = python_command(current_environment());
  return *python_words_;
}

std::string Bridge::python() {
  return python_words().empty() ? "/usr/bin/python3" : python_words().front();
}

void Bridge::launch() {
  Names words = python_words();
  words.push_back(home_ / "start.py");
  Environment environment = current_environment();
  if (!settings_.file.empty()) environment["ANSIBLE_CONFIG"] = settings_.file;
  auto [ours, theirs] = make_socket_pair();
  // It stays on the terminal, where a lookup may ask for a passphrase. Ctrl-C is drover's to
  // handle.
  pid_ = start_process({.argv = words,
                        .environment = environment,
                        .own_session = false,
                        .prepare = [] { return std::signal(SIGINT, SIG_IGN) != SIG_ERR; }},
                       {.input = theirs.get(), .output = STDERR_FILENO, .error = STDERR_FILENO});
  server_.emplace(std::move(ours), loader_.vault());
}

/// Gives the obstacle, if there is one.
std::string Bridge::greet() {
  const Value problem = server_->ask(
      {{"op", "greet"}, {"module_folders", texts_as_list(settings_.more_module_folders)}},
      [this](const Dict& request) { return serve(request); });
  server_->report_waits(waited_);
  return problem.is_none()
             ? ""
             : fmt::format("{} {}; {}", python(), problem.as_string(), install_ansible);
}

void Bridge::start_early() {
  if (server_ || obstacle_) return;
  try {
    if (python_words().empty()) {
      obstacle_ = install_ansible;
    } else {
      launch();
    }
  } catch (const Error& error) {
    obstacle_ = fmt::format("{}; {}", error.message(), install_ansible);
  }
}

bool Bridge::start() {
  start_early();
  if (obstacle_) return obstacle_->empty();
  try {
    obstacle_ = greet();
  } catch (const Error& error) {
    obstacle_ = fmt::format("{}; {}", error.message(), install_ansible);
  }
  return obstacle_->empty();
}

void Bridge::require_ansible(std::string_view what) {
  if (start()) return;
  throw Error(ErrorKind::not_supported, "{} needs Ansible's Python", what)
      .with_hint("{}", *obstacle_);
}

Value Bridge::ask(const Dict& request, int socket) {
  const auto serve_server = [this](const Dict& question) { return serve(question); };
  if (std::exchange(generation_sent_, generation_) != generation_) {
    answers_.clear();
    server_->ask(
        {{"op", "add_folders"}, {"playbooks", playbook_folders_}, {"roles", role_folders_}},
        serve_server);
  }
  return server_->ask(request, serve_server, socket);
}

const Value& Bridge::ask_once(const Dict& request) {
  const std::string key = data::write_json(request);
  if (generation_sent_ == generation_ && answers_.contains(key)) return answers_.at(key);
  Value answer = ask(request);
  template_worker_.reset();  // The next one inherits what the server has just loaded.
  return answers_[key] = std::move(answer);
}

const Finding& Bridge::find(Kind kind, const std::string& name, const Names& collections) {
  Finding& finding = findings_[{kind, name, collections}];
  if (finding) return finding;
  if (!start()) {
    const Names parts = split(name, '.');
    const std::string collection = parts.size() < 3 ? "" : parts[0] + "." + parts[1];
    finding.remedy = "it is not built in, so it needs Ansible: " + *obstacle_;
    if (!collection.empty() && collection != "ansible.builtin" && collection != "ansible.legacy")
      finding.remedy += "; then " + install_collection(collection);
    return finding;
  }
  const Dict answer = ask_once({{"op", "find"},
                                {"kind", name_of_kind(kind)},
                                {"name", name},
                                {"collections", texts_as_list(collections)}})
                          .as_dict();
  const Value missing = answer.get("missing_collection");
  if (missing.is_none()) return finding = {.name = answer.get("name").as_string()};
  if (missing != "") return finding = {.remedy = install_collection(missing.as_string())};
  return finding = {.remedy = remedy_for_unloadable(answer.get("unloadable"))};
}

bool Bridge::replaces_module(const std::string& written, const Names& collections) {
  if (own_plugins_.may_have(Kind::module, written)) return true;
  if (written.find('.') != std::string::npos) return false;
  for (const std::string& collection : collections) {
    if (collection == "ansible.builtin" || collection == "ansible.legacy") return false;
    const std::optional<fs::path> folder = collection_folder(collection);
    const std::string file = written + ".py";
    if (folder && (fs::exists(*folder / "plugins/modules" / file) ||
                   fs::exists(*folder / "plugins/action" / file)))
      return modules::short_name(collection + "." + written) != written;
  }
  return false;
}

std::optional<Names> Bridge::options_of_module(const std::string& name, const Names& collections) {
  if (!start()) return std::nullopt;
  const Value& listed = ask_once(
      {{"op", "options_of_module"}, {"name", name}, {"collections", texts_as_list(collections)}});
  if (listed.is_none()) return std::nullopt;
  Names options;
  for (const Value& option : listed.as_list()) options.push_back(data::to_str(option));
  return options;
}

bool Bridge::defaults_apply(const std::string& key, const std::string& module,
                            const Names& collections) {
  return ask_once({{"op", "defaults_apply"},
                   {"key", key},
                   {"module", module},
                   {"collections", texts_as_list(collections)}})
      .as_bool();
}

std::optional<fs::path> Bridge::collection_folder(const std::string& name) {
  const Names parts = split(name, '.');
  if (parts.size() != 2 || name == "ansible.builtin" || name == "ansible.legacy")
    return std::nullopt;
  std::vector<fs::path> roots;
  for (const Value& folder : playbook_folders_)
    roots.push_back(fs::path(folder.as_string()) / "collections");
  roots.insert(roots.end(), settings_.collections_path.begin(), settings_.collections_path.end());
  for (const fs::path& root : roots) {
    if (const auto folder = playbook::collection_in(root, name)) return folder;
  }
  if (!start()) return std::nullopt;
  const Value& folder = ask_once({{"op", "collection_folder"}, {"name", name}});
  return folder.is_none() ? std::nullopt : std::optional<fs::path>(folder.as_string());
}

std::shared_ptr<Channel> Bridge::start_worker() {
  require_ansible("a plugin");
  auto [ours, theirs] = make_socket_pair();
  ask({{"op", "start_worker"}}, theirs.get());
  auto worker = std::make_shared<Channel>(std::move(ours), loader_.vault());
  worker->report_waits(waited_);
  return worker;
}

std::shared_ptr<Channel> Bridge::template_worker() {
  const bool is_stale = task_of_worker_ != task_ || generation_sent_ != generation_;
  if (!template_worker_ || is_stale || template_worker_->is_broken()) {
    template_worker_ = start_worker();
    task_of_worker_ = task_;
  }
  return template_worker_;
}

Value Bridge::serve(const Dict& request) const {
  const std::string text = request.get("text").as_string();
  if (request.get("op") == "say") {
    if (!text.empty()) warn_(loader_.secrets().hide_in_text(text));
    return {};
  }
  const std::string plain = loader_.vault()->decrypt(text);
  data::SecretMask& secrets = loader_.vault()->revealed();
  secrets.add(plain);
  try {
    secrets.add(data::read_yaml(plain));
  } catch (const Error&) {
    // It is no file of variables, so its lines are all that there is to mask.
    return plain;
  }
  return plain;
}

}  // namespace drover::play::bridge
