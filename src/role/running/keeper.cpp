#include "role/running/keeper.hpp"

#include "role/running/publisher.hpp"
#include "role/running/python.hpp"
#include "role/running/tools.hpp"

namespace drover::role {
namespace {

constexpr const char* ready = "ready";

/// A playbook's plays each have their own variables. The last that has all those needed counts.
std::function<void(const jinja::Templar&)> evaluating_into(std::optional<Offer>& kept,
                                                           Situation& situation) {
  return [&kept, &situation](const jinja::Templar& templar) {
    Offer offer = evaluate_offer(situation, templar);
    if (!offer.mishap || !kept || kept->mishap) kept = std::move(offer);
  };
}

}  // namespace

Keeper::Keeper(const Installed& charm) : charm_(charm), notes_(Notes::read(charm.unit_folder())) {}

Task<std::optional<Mishap>> Keeper::answer(std::string hook) {
  if (hook == "start" || hook == "upgrade-charm") {
    notes_.is_started = notes_.is_started || hook == "start";
    notes_.must_run = true;
    save_notes();
  }
  if (hook == "stop") {
    co_await tear_down();
  } else if (notes_.is_started && hook != "remove") {
    // Before `start`, the unit is still entering its relations.
    ledger_ = Ledger::read();
    const Ledger before = ledger_;
    co_await keep_up(hook);
    if (ledger_ != before) ledger_.commit();
  }
  reporter_.send();
  co_return mishap_;
}

bool Keeper::look_around(bool only_if_news) {
  agent::ToolCall call{.tool = "outlook-get"};
  if (only_if_news) call.flags["since"] = ledger_.stamp;
  const JsonObject answer = agent::call_agent(call).as_object();
  ledger_.stamp = from_json<std::string>(answer.at("stamp"));
  if (!answer.contains("outlook")) return false;
  situation_.emplace(charm_, from_json<wire::uniter::Outlook>(answer.at("outlook")));
  return true;
}

/// Changes come in bursts, as when a tier's units publish one after another.
Task<void> Keeper::let_changes_end() {
  constexpr Duration quiet = 150ms;
  constexpr int most_waits = 5;
  for (int waits = 0; waits < most_waits; ++waits) {
    const std::string before = situation_->digest(notes_.salt);
    co_await clock_.sleep(quiet);
    if (!look_around(false) || situation_->digest(notes_.salt) == before) break;
  }
}

Task<void> Keeper::keep_up(std::string hook) {
  if (hook == "upgrade-charm") ledger_.is_lacking = false;
  const bool is_due = notes_.must_run && !ledger_.is_lacking;
  const bool is_of_relation = hook.find("-relation-") != std::string::npos;
  if (!look_around(is_of_relation && !is_due)) co_return;
  const auto is_alive = [&] { return situation_->outlook.life == wire::Life::alive; };
  const auto has_news = [&] { return is_due || situation_->digest(notes_.salt) != ledger_.digest; };
  if (is_alive() && has_news()) co_await let_changes_end();
  if (!is_alive()) co_return;

  prepare_bridge(charm_);
  if (situation_->missing_secret) {
    ledger_.digest.clear();
    rest("blocked", situation_->missing_secret->message());
  } else if (const auto lack = lack_in(situation_->outlook, charm_.manifest)) {
    if (has_news()) co_await publish_requests();
    ledger_.digest = situation_->digest(notes_.salt);
    ledger_.is_lacking = true;
    rest(lack->current, lack->message);  // Whatever runs already goes on as it is.
  } else if (has_news()) {
    co_await converge(ready);
  } else if (hook == "update-status" && ledger_.is_active &&
             charm_.manifest.drift != Drift::ignore) {
    co_await check_drift();
  }
}

Task<void> Keeper::publish_requests() {
  std::optional<Offer> offer;
  play::Residence residence{.runs_tasks = false, .after_play = evaluating_into(offer, *situation_)};
  co_await run_here(*situation_, charm_.manifest.playbook, residence);
  if (offer) Publisher(*situation_, *offer).publish_requests();
}

Task<void> Keeper::converge(std::string message) {
  notes_.must_run = notes_.has_run = true;
  save_notes();
  if (const auto installer = ansible_installer(charm_))
    co_await run_with_handlers(*installer, nullptr);
  if (mishap_) co_return;

  std::optional<Offer> offer;
  const Transcript transcript = co_await run_with_handlers(charm_.manifest.playbook, &offer);
  if (!mishap_ && offer) mishap_ = offer->mishap;
  if (mishap_) co_return;

  if (!transcript.alterations.empty() && charm_.manifest.drift != Drift::ignore) {
    const Transcript look = co_await rehearse();
    notes_.restless.clear();
    for (const Alteration& alteration : look.alterations) notes_.restless.insert(alteration.id);
  }
  publish(offer.value_or(Offer()), message);
  ledger_.digest = situation_->digest(notes_.salt);
  ledger_.is_lacking = false;
  notes_.must_run = false;
  notes_.notifications.clear();  // Any that are left have no handler any more.
  save_notes();
}

Task<Transcript> Keeper::run_with_handlers(fs::path playbook, std::optional<Offer>* offer) {
  Announcer announcer(clock_);
  bool has_turn = false;
  play::Residence residence{.notifications = notes_.notifications};
  residence.on_notifications_changed = [&] {
    notes_.notifications = residence.notifications;
    save_notes();
  };
  residence.before_handler = [&]() -> Task<void> {
    if (std::exchange(has_turn, true)) co_return;
    co_await announcer.say_now("waiting for its turn to run handlers");
    agent::call_agent({.tool = "turn-take"});
  };
  if (offer != nullptr) residence.after_play = evaluating_into(*offer, *situation_);

  Transcript transcript(charm_.folder);
  const auto run = [&]() -> Task<void> {
    transcript = co_await run_here(*situation_, playbook, residence, &announcer);
  };
  co_await async::race(announcer.run(), run());
  reporter_.add(transcript);
  mishap_ = transcript.mishap;
  co_return transcript;
}

void Keeper::publish(const Offer& offer, const std::string& message) {
  Publisher publisher(*situation_, offer);
  publisher.open_ports();
  const std::set<std::string>& circling = situation_->outlook.circling;
  const std::set<std::string> keys =
      circling.empty() ? std::set<std::string>() : publisher.differences();
  if (keys.empty()) {
    publisher.publish();
    return rest("active", message);
  }
  const std::string who = (circling.size() == 1 ? "the units of " : "") + join(circling, " and ");
  rest("blocked", fmt::format("{} keep changing each other's data, so {} is held back: make it "
                              "settle on one value",
                              who, join(keys, ", ")));
}

Task<Transcript> Keeper::rehearse() {
  play::Residence residence{.only_looks = true};
  co_return co_await run_here(*situation_, charm_.manifest.playbook, residence);
}

Task<void> Keeper::check_drift() {
  Transcript look = co_await rehearse();
  reporter_.add_look(look);
  std::erase_if(look.alterations, [&](const Alteration& alteration) {
    return notes_.restless.contains(alteration.id);
  });
  if (look.alterations.empty()) {
    const std::optional<Mishap>& stop = look.mishap;
    set_status("active",
               stop ? fmt::format("the check for drift stops at {}: {}", stop->place, stop->reason)
                    : ledger_.message);
  } else if (charm_.manifest.drift == Drift::report) {
    set_status("active", "drifted: " + some_of(look.alterations));
  } else {
    co_await converge(fmt::format("repaired at {}: {}", format_timestamp(clock_.now()),
                                  some_of(look.alterations)));
  }
}

Task<void> Keeper::tear_down() {
  if (!notes_.has_run || charm_.manifest.teardown.empty()) co_return;
  if (!look_around(false)) throw Error(ErrorKind::refused, "the role is being refreshed");
  if (situation_->missing_secret) throw Error(*situation_->missing_secret);
  prepare_bridge(charm_);
  notes_.notifications.clear();  // A restart that is owed would undo the teardown.
  co_await run_with_handlers(charm_.manifest.teardown, nullptr);
}

void Keeper::rest(const std::string& current, const std::string& message) {
  ledger_.is_active = current == "active";
  ledger_.message = message;
  set_status(current, message);
}

}  // namespace drover::role
