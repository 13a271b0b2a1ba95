#pragma once

#include "modules/accounts/account_tools.hpp"

namespace drover::modules {

// What the `user` module does once the account exists.

// user_password.cpp

/// Before anything is changed.
void check_user_password(Context& context);
void settle_user_password(Context& context, const std::string& name, bool is_new);

/// `expires` and the `password_expire_` options.
void settle_user_ageing(Context& context, const std::string& name);

// user_home.cpp

/// `usermod` makes no home for a user who has none.
void supply_user_home(Context& context, const Account& user);
void supply_user_ssh_key(Context& context, const Account& user);

}  // namespace drover::modules
