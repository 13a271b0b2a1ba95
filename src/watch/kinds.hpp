#pragma once

// Every kind of watcher: which topics it hears, and what it tells its merge. `party` is who owes
// the work that its events cause, or empty if nobody does.

#include <memory>

#include "watch/merges.hpp"
#include "watch/watcher.hpp"

namespace drover::watch {

template <typename Merge>
using Watch = std::unique_ptr<Watcher<Merge>>;

/// One record, by its path: that it changed, appeared or went.
Watch<NotifyMerge> entity(Hub& hub, const std::string& path, const std::string& party);

/// The machines, applications, units or relations in a group whose life changed.
template <typename Record>
Watch<LifeMerge> lifecycle(Hub& hub, const std::string& group, const std::string& party);

/// The units of an application, a machine or a principal that came, went or changed life.
Watch<LifeMerge> units(Hub& hub, const std::string& group, const std::string& party);

/// An application's options, with their defaults.
Watch<SettingsMerge> config(Hub& hub, const std::string& application, const std::string& party);
Watch<SettingsMerge> relation_settings(Hub& hub, int relation, const std::string& unit,
                                       const std::string& party);
Watch<SettingsMerge> model_config(Hub& hub, const std::string& party);

// These two show a relation as `unit` sees it: the other side, or its peers, in its container.
Watch<ScopeMerge> relation_scope(Hub& hub, int relation, const std::string& unit,
                                 const std::string& party);
Watch<RelationUnitsMerge> relation_units(Hub& hub, int relation, const std::string& unit,
                                         const std::string& party);

/// Applications that may have fallen below their minimum.
Watch<IdsMerge> min_units(Hub& hub, const std::string& party);

/// Machines whose firewall may have to change.
Watch<IdsMerge> ports(Hub& hub, const std::string& party);

Watch<NotifyMerge> cleanups(Hub& hub, const std::string& party);

/// That what a unit is shown of its application, its storage or its secrets may have changed.
Watch<NotifyMerge> unit_surroundings(Hub& hub, const std::string& unit, const std::string& party);

/// That storage on a machine has changed.
Watch<NotifyMerge> machine_storage(Hub& hub, const std::string& machine, const std::string& party);

}  // namespace drover::watch
