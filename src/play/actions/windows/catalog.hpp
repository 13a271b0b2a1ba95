#pragma once

// Which tasks run on a host that is reached over WinRM, and what the others are told.

#include "play/actions/action.hpp"

namespace drover::play::windows {

/// `win_ping` and its like, by their short names. They fail on any other connection.
std::map<std::string, actions::Action> own_actions();

/// What a task may give one of those. Null for any other name.
const modules::ArgumentSpec* spec_of_own_action(const std::string& name);

/// Whether this name, as a task wrote it, is by custom that of a module for Windows.
bool is_name_of_windows_module(const std::string& written);

/// The error for a module that drover cannot run on Windows, with what to use in its place.
Error missing_on_windows(const std::string& written);

/// Throws that error unless the step's action can run there.
void require_windows_action(const actions::Step& step);

/// In place of the `prepare` of a native action whose host is reached over WinRM.
actions::Work prepare(actions::Step& step);

// The actions. Each is in the file of its name or its kind, with its spec.
actions::Work copy(actions::Step& step);
actions::Work command(actions::Step& step);
actions::Work render_template(actions::Step& step);
actions::Work script(actions::Step& step);
actions::Work setup(actions::Step& step);
actions::Work shell(actions::Step& step);

const modules::ArgumentSpec& command_spec();
const modules::ArgumentSpec& copy_spec();
const modules::ArgumentSpec& shell_spec();
const modules::ArgumentSpec& template_spec();

/// The option's text. Throws `invalid` if it is empty, which would mean the working folder.
const std::string& path_option(const modules::Arguments& args, std::string_view name);

}  // namespace drover::play::windows
