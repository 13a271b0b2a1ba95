#include "play/events/masking.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace drover::play {
namespace {

class EventMasker {
 public:
  explicit EventMasker(const data::SecretMask& mask) : mask_(mask) {}

  void operator()(TaskEnded& ended) const {
    hide(ended.item_label);
    if (ended.error) ended.error = mask_.hide_in(std::move(*ended.error));
    if (const data::Value* diff = ended.result.find("diff"))
      ended.result.set("diff", without_earlier_secrets(*diff));
    hide(ended.result);
  }

  void operator()(Retrying& retrying) const { hide(retrying.result); }
  void operator()(PlayStarted& play) const { hide(play.name); }
  void operator()(Notice& notice) const { hide(notice.text); }
  void operator()(HandlerNotified& notified) const { hide(notified.handler); }
  void operator()(Recap& recap) const { hide(recap.custom); }

  void operator()(Included& included) const {
    hide(included.what);
    hide(included.item_label);
  }

  // A task's label is shared by its events, so it is masked when it is made.
  void operator()(TaskStarted& /*event*/) const {}
  void operator()(NoHostsLeft& /*event*/) const {}

  // A secret may lie across two of these, so their stream is masked before it is cut up.
  void operator()(Printed& /*event*/) const {}

 private:
  void hide(std::string& text) const { text = mask_.hide_in_text(text); }
  void hide(data::Dict& dict) const { dict = mask_.hide_in(dict).as_dict(); }
  void hide(std::optional<data::Value>& label) const {
    if (label) label = mask_.hide_in(*label);
  }

  /// Where a line gains a secret, the line that it replaces may hold one that no vault has now.
  data::Value without_earlier_secrets(const data::Value& diff) const {
    if (diff.is_list()) {
      data::List diffs;
      for (const data::Value& each : diff.as_list()) diffs.push_back(without_earlier_secrets(each));
      return diffs;
    }
    const data::Value* before = diff.find("before");
    const data::Value* after = diff.find("after");
    if (!before || !after || !before->is_string() || !after->is_string()) return diff;

    const std::vector<std::string> old_lines = split(before->as_string(), '\n');
    const std::set<std::string_view> known(old_lines.begin(), old_lines.end());
    const auto gains_secret = [&](const std::string& line) {
      return !known.contains(line) && mask_.finds_any_in(line);
    };
    if (before->as_string().empty() ||
        std::ranges::none_of(split(after->as_string(), '\n'), gains_secret))
      return diff;
    return data::Dict{{"prepared", "diff skipped: a line with a value from a vault changes"}};
  }

  const data::SecretMask& mask_;
};

}  // namespace

Event masked(Event event, const data::SecretMask& mask) {
  if (!mask.is_empty()) std::visit(EventMasker(mask), event);
  return event;
}

}  // namespace drover::play
