#pragma once

#include "modules/accounts/catalog.hpp"

namespace drover::modules {

/// Counts as a change, and unless in check mode runs one of the host's tools, such as `useradd`.
/// What the tool says goes into the result, or is thrown if it fails.
void change_accounts(Context& context, std::vector<std::string> argv, std::string_view input = {});

/// `getent` takes digits alone for an id, and so would find somebody else.
void leave_numeric_name_to_python(const std::string& name);

/// A name goes into a command line and into colon-separated files.
const std::string& account_name(const Context& context);

/// Checks that the host has tools that drover drives, and that none of `shadow_only` is given
/// together with `local`.
void check_account_tools(const Context& context, std::initializer_list<const char*> shadow_only);

/// The tool's name, or with `local` that of libuser's: `luseradd` for `useradd`.
std::string account_tool(const Context& context, const std::string& name);

/// Adds "-K UID_MIN=..." for the option `uid_min`, if it is given, and so on.
void override_login_defaults(const Arguments& args, std::initializer_list<const char*> options,
                             std::vector<std::string>& argv);

/// The fields of a name's line in a file such as /etc/shadow. Empty if it has none.
std::vector<std::string> local_account_fields(const std::string& file, const std::string& name);

/// Adds each option to the result, with None for those that are not given.
void echo_options(Context& context, std::initializer_list<const char*> options);

}  // namespace drover::modules
