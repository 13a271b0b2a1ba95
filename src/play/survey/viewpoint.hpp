#pragma once

#include "play/reading.hpp"

namespace drover::play {

/// A task, and what is known of how a run would come to it.
struct SurveyedTask {
  std::shared_ptr<const playbook::TaskSpec> spec;

  /// The roles that includes before it have made public.
  std::shared_ptr<const playbook::RoleUses> public_roles = std::make_shared<playbook::RoleUses>();

  /// A run may pass it by, or go on though it fails.
  bool is_conditional = false;

  /// It is in a file that an include only may name.
  bool is_speculative = false;
};

/// A play as one host would see it as the run starts, before any task has set a variable.
class Viewpoint {
 public:
  Viewpoint(Reading& reading, const playbook::Play& play, data::Value play_magic, std::string host);

  Reading& reading() const { return reading_; }
  const playbook::Play& play() const { return play_; }
  const std::string& host() const { return host_; }

  /// The answers to prompts, then the `vars_files` that can be named and read.
  const data::List& play_files() const { return play_files_; }

  /// Stands for the play itself, outside any role or block.
  const SurveyedTask& whole_play() const { return whole_play_; }

  SharedVariables variables_for(const SurveyedTask& task) const;
  void with_sources(const SurveyedTask& task,
                    const std::function<void(const playbook::Sources&)>& use) const;

  struct Guess {
    data::Value value;
    std::vector<data::Dict> items;  ///< The loop's variables for each item that gives it.
  };

  /// What one of the task's values comes to, once for each different result of its loop's items.
  /// Nothing if that takes what only a run knows.
  std::vector<Guess> guess(const SurveyedTask& task, const data::Value& written) const;

  /// Whether the task's own conditions are known to hold for one of the guess's items.
  bool is_wanted(const SurveyedTask& task, const Guess& guess) const;

 private:
  playbook::Sources sources_for(const SurveyedTask& task) const;

  Reading& reading_;
  const playbook::Play& play_;
  std::string host_;
  data::Value play_magic_;
  data::List play_files_;
  SurveyedTask whole_play_;
};

/// `ansible_play_hosts` and the like, as the play's first batch has them.
data::Value magic_at_start(const playbook::Play& play, const Plan& plan);

/// The name that the task's loop gives its item.
std::string loop_variable_of(const playbook::TaskSpec& task);

}  // namespace drover::play
