#include "play/tasks/trial.hpp"

#include "async/loop.hpp"
#include "base/text.hpp"
#include "data/python.hpp"
#include "play/bridge/bridge.hpp"

namespace drover::play::tasks {
namespace {

data::VaultSecret trial_secret() {
  return {.id = "default", .password = "open sesame"};
}

}  // namespace

Trial::Trial() {
  settings.remote_tmp = folder() / ".tmp";
  settings.async_dir = folder() / ".jobs";
  write("hosts", "one ansible_connection=local\ntwo ansible_connection=local\n");
}

void Trial::write(const fs::path& name, std::string_view bytes) const {
  fs::create_directories((folder() / name).parent_path());
  write_file(folder() / name, bytes);
}

std::string Trial::encrypted(std::string_view plain) const {
  return data::Vault::encrypt(plain, trial_secret());
}

Task<void> Trial::collect(Events::Reader reader) {
  while (const auto event = co_await reader.next()) {
    if (const auto* retry = std::get_if<Retrying>(event->get())) retries.push_back(*retry);
    if (const auto* ended = std::get_if<TaskEnded>(event->get())) {
      endings.push_back(*ended);
      if (on_ending) on_ending(*ended);
    }
  }
}

int Trial::run(const std::string& tasks) {
  write("play.yml",
        "- hosts: one\n  gather_facts: false\n  tasks:\n  " + join(split(tasks, '\n'), "\n  "));
  const data::Warn warn = [this](const std::string& text) { warnings.push_back(text); };
  data::Loader loader(std::make_shared<data::Vault>(std::vector{trial_secret()}), warn);
  bridge::Bridge bridge(settings, loader, warn);
  inventory::Inventory inventory({folder() / "hosts"}, settings, loader, warn);
  async::Loop loop;
  async::SystemClock clock;
  Events events(10000, async::WhenFull::wait);

  const auto answer = [this](Question question) -> Task<std::optional<std::string>> {
    prompts.push_back(std::move(question.prompt));
    co_return "typed";
  };

  int status = 0;
  const auto play = [&]() -> Task<void> {
    status = co_await run_playbooks({.settings = settings,
                                     .loader = loader,
                                     .inventory = inventory,
                                     .bridge = bridge,
                                     .clock = clock,
                                     .events = events,
                                     .warn = warn,
                                     .ask_user = answer,
                                     .extra_variables = {{"here", folder().string()}},
                                     .check_mode = check_mode,
                                     .batches_loops = batches_loops,
                                     .reach = reach},
                                    {folder() / "play.yml"});
    events.shutdown();
  };
  std::vector<Task<void>> both;
  both.push_back(collect(events.join()));
  both.push_back(play());
  loop.run(async::run_all(std::move(both)));
  return status;
}

void Trial::expect_success(const std::string& tasks) {
  const int status = run(tasks);
  EXPECT_EQ(status, 0) << everything_shown();
  EXPECT_FALSE(endings.empty());
}

std::string Trial::everything_shown() const {
  std::string shown = join(warnings, "\n") + "\n" + join(prompts, "\n") + "\n";
  for (const Retrying& retry : retries) shown += data::to_repr(retry.result) + "\n";
  for (const TaskEnded& ended : endings)
    shown += fmt::format("{} ({}): {}\n{}", ended.task->name,
                         data::to_repr(ended.item_label.value_or("")), data::to_repr(ended.result),
                         ended.error ? ended.error->render() : "");
  return shown;
}

}  // namespace drover::play::tasks
