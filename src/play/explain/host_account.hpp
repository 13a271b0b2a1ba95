#pragma once

#include <set>

#include "play/explain/evaluation.hpp"
#include "play/explain/explanation.hpp"

namespace drover::play {

/// What `--explain` was asked.
struct Query {
  std::string expression;  ///< "db.port"
  std::string variable;    ///< "db"
  data::List extra_layers;
};

/// Gathers one host's answers, play by play.
class HostAccount {
 public:
  explicit HostAccount(const Query& query) : query_(query) {}

  /// Before the host's tasks in a play are looked at.
  void enter(const Viewpoint& viewpoint);

  /// The position of the answer that this task would get. It counts once it has a place.
  std::size_t answer_for(const Viewpoint& viewpoint, const SurveyedTask& task);
  void add_place(std::size_t answer, const Whereabouts& where);
  bool has_place(std::size_t answer, const Whereabouts& where) const;

  /// The variable, and those that its values have used so far.
  std::vector<std::string> variables() const;
  void add_setter(const Setter& setter);

  /// The name is offered if the host itself has none near to the variable's.
  Explanation finish(const std::string& nearest_in_tasks);

 private:
  Evaluation evaluate(const Viewpoint& viewpoint, const playbook::Sources& sources,
                      const jinja::Variables& variables);
  Answer make_answer(const Evaluation& evaluation, const playbook::Sources& sources,
                     const data::SecretMask& secrets) const;
  bool would_win(const Setter& setter) const;

  const Query& query_;
  LayerPieces pieces_;
  std::vector<Evaluation> evaluations_;  ///< So that a random value is one answer, not many.
  std::map<std::string, std::size_t> positions_;
  std::set<std::pair<std::size_t, Whereabouts>> places_;
  std::set<std::string> setter_keys_;
  Explanation explanation_;
};

}  // namespace drover::play
