#include "play/walk/walk.hpp"

#include <algorithm>

namespace drover::play {

const playbook::Steps& Walk::Frame::steps() const {
  if (section == Section::body) return block->body;
  return section == Section::rescue ? block->rescue : block->always;
}

std::pair<Walk::Section, std::size_t> Walk::Frame::position() const {
  return {section, ranks ? (*ranks)[index] : index};
}

Walk::Walk(SharedBlock play) {
  frames_.push_back({.block = std::move(play)});
}

void Walk::unwind(Frames& frames) {
  for (; !frames.empty(); frames.pop_back()) {
    Frame& top = frames.back();
    const bool is_rescued = top.section == Section::body && !top.block->rescue.empty();
    if (!is_rescued && (top.section == Section::always || top.block->always.empty())) continue;
    top.section = is_rescued ? Section::rescue : Section::always;
    top.is_failing = !is_rescued;
    top.index = 0;
    return;
  }
}

/// Moves on from a section that has no steps left.
void Walk::leave(Frames& frames) {
  if (Frame& top = frames.back(); top.section != Section::always) {
    top.section = Section::always;
    top.index = 0;
    return;
  }
  const Frame left = std::move(frames.back());
  frames.pop_back();
  if (left.is_failing) return unwind(frames);
  if (const auto& role = left.block->role; role && roles_run_.contains(role->identity)) {
    roles_done_.insert(role->identity);
  }
  if (!frames.empty()) ++frames.back().index;
}

const Walk::Frames& Walk::ahead() {
  if (ahead_) return *ahead_;
  Frames& frames = ahead_.emplace(frames_);
  while (!frames.empty()) {
    Frame& top = frames.back();
    if (top.index >= top.steps().size()) {
      leave(frames);
    } else if (const auto* task = std::get_if<SharedTask>(&top.steps()[top.index])) {
      if (!top.is_flush || notified_.contains(task->get())) break;
      ++top.index;
    } else {
      const auto& block = std::get<SharedBlock>(top.steps()[top.index]);
      const auto& role = block->role;
      if (role && !role->allows_duplicates && roles_done_.contains(role->identity)) {
        ++top.index;
      } else {
        frames.push_back({.block = block});
      }
    }
  }
  return frames;
}

SharedTask Walk::next() {
  const Frames& frames = ahead();
  if (frames.empty()) return nullptr;
  return std::get<SharedTask>(frames.back().steps()[frames.back().index]);
}

std::strong_ordering Walk::compare(Walk& other) {
  const Frames& own = ahead();
  const Frames& others = other.ahead();
  for (std::size_t level = 0; level < std::min(own.size(), others.size()); ++level) {
    const auto order = own[level].position() <=> others[level].position();
    if (order != 0) return order;
  }
  return own.size() <=> others.size();
}

void Walk::begin() {
  const SharedTask task = next();
  frames_ = std::move(*ahead_);
  ahead_.reset();
  if (task) notified_.erase(task.get());
}

void Walk::advance() {
  ahead_.reset();
  if (!frames_.empty()) ++frames_.back().index;
}

void Walk::push(Frame frame) {
  ahead_.reset();
  if (!frames_.empty()) frames_.push_back(std::move(frame));
}

void Walk::enter(const std::vector<Inclusion>& inclusions) {
  auto all = std::make_shared<playbook::Block>();
  auto ranks = std::make_shared<std::vector<std::size_t>>();
  for (const Inclusion& inclusion : inclusions) {
    all->body.emplace_back(inclusion.block);
    ranks->push_back(inclusion.rank);
  }
  push({.block = all, .ranks = ranks});
}

void Walk::flush(SharedBlock handlers) {
  if (notified_.empty()) return advance();
  push({.block = std::move(handlers), .is_flush = true});
}

void Walk::end_role(const playbook::RoleUse& role) {
  ahead_.reset();
  bool is_failing = false;
  for (; !frames_.empty(); frames_.pop_back()) {
    Frame& top = frames_.back();
    is_failing = is_failing || top.is_failing;
    if (top.block->role.get() != &role) continue;
    top.index = top.steps().size();
    top.is_failing = is_failing;
    return;
  }
}

bool Walk::fail() {
  ahead_.reset();
  const bool is_rescued = std::ranges::any_of(frames_, [](const Frame& frame) {
    return frame.section == Section::body && !frame.block->rescue.empty();
  });
  unwind(frames_);
  return is_rescued;
}

void Walk::end() {
  ahead_.reset();
  frames_.clear();
}

void Walk::clear_failure() {
  if (!next()) return end();
  ahead_.reset();
  for (Frame& frame : frames_) frame.is_failing = false;
}

bool Walk::notify(const playbook::TaskSpec& handler) {
  ahead_.reset();
  return notified_.insert(&handler).second;
}

}  // namespace drover::play
