#pragma once

#include "watch/by_name.hpp"

namespace drover::watch {

inline wire::WatchRequest asking(std::string kind, std::string subject = "", int relation = 0) {
  return {.kind = std::move(kind), .subject = std::move(subject), .relation = relation};
}

}  // namespace drover::watch
