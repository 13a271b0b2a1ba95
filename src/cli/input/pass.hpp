#pragma once

// What lets a user reach a controller that is not their home's own.

#include "controller/home/home.hpp"

namespace drover::cli {

struct Pass {
  std::string user;
  std::string token;
  std::vector<std::string> addresses;
  std::string ca_certificate;
};

/// One word, to hand to its user.
std::string pass_text(const Pass& pass);

/// Finds it in text that may have been wrapped, quoted or pasted with other lines before it.
/// Throws `invalid`.
Pass read_pass(const std::string& text);

/// The pass that this home has logged in with. None if it has a controller of its own.
std::optional<Pass> pass_in(const controller::Home& home);

void keep_pass(const controller::Home& home, const Pass& pass);

/// Whether there was one.
bool forget_pass(const controller::Home& home);

/// Throws `refused` if the home has logged in, for what only a controller's own home can do.
void check_not_logged_in(const controller::Home& home);

/// Of the controller that the home has, or has logged in to.
std::string ca_certificate_for(const controller::Home& home);

}  // namespace drover::cli
