#pragma once

#include <compare>
#include <set>

#include "playbook/play.hpp"

namespace drover::play {

using SharedTask = std::shared_ptr<const playbook::TaskSpec>;
using SharedBlock = std::shared_ptr<const playbook::Block>;

/// One host's way through a play: its blocks, rescues, includes and handlers. It runs nothing, and
/// knows nothing of other hosts.
///
/// Look at `next`, `begin` that task, and then say how it ended: `advance`, `enter`, `flush`,
/// `end_role`, `fail` or `end`. The last two may also come at any other time.
class Walk {
 public:
  /// What an include brought in. Hosts that got the same tasks have the same rank for them.
  struct Inclusion {
    std::size_t rank = 0;
    SharedBlock block;
  };

  explicit Walk(SharedBlock play);

  /// Null at the end. Looking commits the host to nothing: should it be failed from outside, it is
  /// still in the blocks of its last task.
  SharedTask next();

  /// Whose next task comes first in the play. Neither walk may be at its end.
  std::strong_ordering compare(Walk& other);

  void begin();
  void advance();
  void enter(const std::vector<Inclusion>& inclusions);

  /// Goes through the handlers once, and stops at those that are notified when it comes to them.
  void flush(SharedBlock handlers);
  void end_role(const playbook::RoleUse& role);

  /// Goes on to the nearest `rescue` or `always`. Tells whether some `rescue` will take over.
  bool fail();
  void end();

  /// Forgets a failure. A host that has nothing left to run stays at its end.
  void clear_failure();

  /// False if that handler is notified already.
  bool notify(const playbook::TaskSpec& handler);

  /// A role counts as done, and is not repeated, only if a task of it really ran.
  void note_task_ran(const playbook::RoleUse& role) { roles_run_.insert(role.identity); }

 private:
  enum class Section { body, rescue, always };

  struct Frame {
    SharedBlock block;
    Section section = Section::body;
    std::size_t index = 0;
    bool is_failing = false;  ///< The failure goes on outwards after `always`.
    bool is_flush = false;
    std::shared_ptr<const std::vector<std::size_t>> ranks;  ///< Of an include's blocks.

    const playbook::Steps& steps() const;
    std::pair<Section, std::size_t> position() const;
  };
  using Frames = std::vector<Frame>;

  static void unwind(Frames& frames);
  void leave(Frames& frames);
  const Frames& ahead();
  void push(Frame frame);

  Frames frames_;
  std::optional<Frames> ahead_;  ///< `frames_`, moved on to the next task.
  std::set<const playbook::TaskSpec*> notified_;
  std::set<std::string> roles_run_;
  std::set<std::string> roles_done_;
};

}  // namespace drover::play
