#pragma once

#include "jinja/templar.hpp"
#include "role/running/situation.hpp"
#include "role/running/transcript.hpp"

namespace drover::role {

struct Offered {
  std::string text;
  bool is_secret = false;
};

using OfferedBag = std::map<std::string, Offered>;

/// What a unit has for others: the definition's `data`, `app_data` and `ports`, evaluated.
struct Offer {
  std::map<std::string, OfferedBag> data;      ///< By endpoint. Only for those that are related.
  std::map<std::string, OfferedBag> app_data;  ///< Only the leader has any.
  wire::Ports ports;

  /// The first template that failed. Its endpoint is left out.
  std::optional<Mishap> mishap;
};

Offer evaluate_offer(Situation& situation, const jinja::Templar& templar);

}  // namespace drover::role
