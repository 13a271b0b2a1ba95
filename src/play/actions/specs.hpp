#pragma once

// What the actions take, for them and for `drover check`.

#include "jinja/templar.hpp"
#include "modules/arguments.hpp"

namespace drover::play::actions {

/// What a task may give the native action or module of this short name. Null if it takes any
/// option, as `set_fact` does, or if there is no such action.
const modules::ArgumentSpec* spec_of_action(const std::string& name);

/// Takes the options that say how a template is written out of a `template` task's arguments.
jinja::Syntax take_syntax(data::Dict& arguments);

// Each is in its action's file.
const modules::ArgumentSpec& assert_spec();
const modules::ArgumentSpec& debug_spec();
const modules::ArgumentSpec& fail_spec();
const modules::ArgumentSpec& fetch_spec();
const modules::ArgumentSpec& group_by_spec();
const modules::ArgumentSpec& include_vars_spec();
const modules::ArgumentSpec& pause_spec();
const modules::ArgumentSpec& raw_spec();
const modules::ArgumentSpec& reboot_spec();
const modules::ArgumentSpec& role_validation_spec();
const modules::ArgumentSpec& script_spec();
const modules::ArgumentSpec& set_stats_spec();
const modules::ArgumentSpec& wait_for_connection_spec();

}  // namespace drover::play::actions
