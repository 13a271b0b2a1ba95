#include "model/format.hpp"

#include <utility>

#include "base/log.hpp"
#include "base/text.hpp"

namespace drover::model {
namespace {

int format_after(const Migrations& steps) {
  return first_format + static_cast<int>(steps.size());
}

int format_in(const std::optional<store::Entry>& entry) {
  if (!entry) return first_format;
  const long long format = parse_integer(entry->value).value_or(0);
  if (format >= first_format && std::in_range<int>(format)) return static_cast<int>(format);
  throw Error(ErrorKind::failed, "the store is damaged: its key '{}' is no format's number",
              format_key)
      .with_hint("restore it from a backup; machines go on running meanwhile");
}

}  // namespace

Migrations released_migrations() {
  return {};
}

void check_format(const std::string& what, int format, const Migrations& steps) {
  if (format <= format_after(steps)) return;
  throw Error(ErrorKind::not_supported, "{} has format {}, and this drover reads {}", what, format,
              format_after(steps))
      .with_hint("use the newer drover that wrote it");
}

Task<int> usable_format(store::Store& store, Migrations steps) {
  if (co_await store.get(restoring_key)) {
    throw Error(ErrorKind::refused, "the store holds only part of a backup")
        .with_hint("its `drover restore` was cut short: run that again");
  }
  const int format = format_in(co_await store.get(format_key));
  check_format("the store", format, steps);
  co_return format;
}

Task<void> migrate(store::Store& store, Migrations steps) {
  while (co_await usable_format(store, steps) < format_after(steps)) {
    const std::optional<store::Entry> before = co_await store.get(format_key);
    const int format = format_in(before);
    if (format >= format_after(steps)) continue;  // Another controller has taken the step.
    log_info("taking the store from format {} to {}", format, format + 1);
    co_await steps[format - first_format](store);
    co_await store.commit({.conditions = {{format_key, before ? before->revision : 0}},
                           .writes = {{format_key, std::to_string(format + 1)}}});
  }
}

}  // namespace drover::model
