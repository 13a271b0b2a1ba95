#include "watch/ledger.hpp"

namespace drover::watch {

Ledger::Duty::Duty(Ledger& ledger, const std::string& party, api::Source& source)
    : ledger_(ledger), source_(source) {
  if (party.empty()) return;
  party_ = &ledger.parties_[party];
  party_->name = party;
  party_->duties.push_back(this);
  set_busy(true);
}

void Ledger::Duty::set_busy(bool busy) {
  if (party_ == nullptr) return;
  if (busy && !busy_) ++party_->busy_duties;
  if (!busy && busy_) --party_->busy_duties;
  busy_ = busy;
  ledger_.review(*party_);
}

void Ledger::Duty::acknowledge(bool still_busy) {
  if (party_ != nullptr) ledger_.note_activity(*party_, "");
  set_busy(still_busy);
}

void Ledger::Duty::resign() {
  Party* party = std::exchange(party_, nullptr);
  if (party == nullptr) return;
  std::erase(party->duties, this);
  if (busy_) --party->busy_duties;
  ledger_.review(*party);
}

Ledger::Standing Ledger::standing(const std::string& party) const {
  const auto found = parties_.find(party);
  return found == parties_.end() ? Standing::absent : found->second.standing;
}

void Ledger::set_activity(const std::string& party, std::string activity) {
  const auto found = parties_.find(party);
  if (found == parties_.end()) return;
  note_activity(found->second, std::move(activity));
  review(found->second);
}

std::string Ledger::activity(const std::string& party) const {
  const auto found = parties_.find(party);
  return found == parties_.end() ? "" : found->second.activity;
}

void Ledger::dismiss(const std::string& party, const Error& reason) {
  while (parties_.contains(party)) {
    Duty* duty = parties_.at(party).duties.back();
    duty->source_.end(reason);
    duty->resign();
  }
}

void Ledger::note_activity(Party& party, std::string activity) const {
  if (party.activity == activity) return;
  party.activity = std::move(activity);
  if (on_activity) on_activity(party.name);
}

void Ledger::review(Party& party) {
  Standing now = Standing::absent;
  if (!party.duties.empty()) {
    now = party.busy_duties > 0 || !party.activity.empty() ? Standing::busy : Standing::idle;
  }
  if (now == party.standing) return;
  if (party.standing == Standing::busy) --busy_parties_;
  if (now == Standing::busy) ++busy_parties_;
  party.standing = now;

  const std::string name = party.name;
  if (now == Standing::absent) parties_.erase(name);
  changed_.notify();
  if (on_change) on_change(name);
}

}  // namespace drover::watch
