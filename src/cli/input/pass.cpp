#include "cli/input/pass.hpp"

#include "base/codec.hpp"
#include "base/digest.hpp"

namespace drover::cli {

DROVER_FIELDS(Pass, user, token, addresses, ca_certificate)

namespace {

constexpr std::string_view start_of_pass = "drover-pass:";
constexpr char end_of_pass = '.';

fs::path pass_file_in(const controller::Home& home) {
  return home.root() / "pass";
}

Error damaged_pass(std::string_view what) {
  return Error(ErrorKind::invalid, "the pass {}", what)
      .with_hint("give all that `drover add-user` or `drover add-token` printed, from '{}' to '{}'",
                 start_of_pass, end_of_pass);
}

}  // namespace

std::string pass_text(const Pass& pass) {
  return fmt::format("{}{}{}", start_of_pass, to_base64(encode(pass)), end_of_pass);
}

Pass read_pass(const std::string& text) {
  const std::size_t start = text.find(start_of_pass);
  if (start == std::string::npos) throw damaged_pass("is missing");
  const std::size_t end = text.find(end_of_pass, start);
  if (end == std::string::npos) throw damaged_pass("is cut short");
  std::string body = text.substr(start, end - start).substr(start_of_pass.size());
  std::erase_if(body, [](char letter) {
    return letter == '>' || std::isspace(static_cast<unsigned char>(letter)) != 0;
  });
  try {
    Pass pass = decode<Pass>(from_base64(body));
    if (!pass.token.empty() && !pass.addresses.empty()) return pass;
  } catch (const Error& error) {
    throw damaged_pass(fmt::format("is damaged ({})", error.message()));
  }
  throw damaged_pass("has no token or no address");
}

std::optional<Pass> pass_in(const controller::Home& home) {
  if (!fs::exists(pass_file_in(home)) || home.settings()) return std::nullopt;
  try {
    return read_pass(read_file(pass_file_in(home)));
  } catch (const Error& error) {
    throw Error(error.kind(), "{}: {}", pass_file_in(home).string(), error.message())
        .with_hint("run `drover login` again");
  }
}

void keep_pass(const controller::Home& home, const Pass& pass) {
  make_private_folder(home.root());
  replace_file(pass_file_in(home), pass_text(pass) + "\n");
}

bool forget_pass(const controller::Home& home) {
  return fs::remove(pass_file_in(home));
}

void check_not_logged_in(const controller::Home& home) {
  const std::optional<Pass> pass = pass_in(home);
  if (!pass) return;
  throw Error(ErrorKind::refused,
              "this needs a controller's own home, and {} has only logged in to the one at {}",
              home.root().string(), pass->addresses.front())
      .with_hint("run it there; for a new controller, use another DROVER_HOME, or `drover logout`");
}

std::string ca_certificate_for(const controller::Home& home) {
  const std::optional<Pass> pass = pass_in(home);
  return pass ? pass->ca_certificate : home.access().value().ca_certificate;
}

}  // namespace drover::cli
