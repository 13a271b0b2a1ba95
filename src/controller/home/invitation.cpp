#include "controller/home/invitation.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace drover::controller {
namespace {

std::optional<Invitation> invitation_in(const fs::path& file) {
  constexpr std::uintmax_t largest = std::uintmax_t{4} * 1024 * 1024;
  if (fs::file_size(file) > largest) return std::nullopt;
  const std::string text = read_file(file);
  try {
    return decode<Invitation>(without_bom(text));
  } catch (const Error&) {
    return std::nullopt;
  }
}

bool is_whole(const Invitation& given) {
  const std::vector<std::string_view> needed{given.provider,
                                             given.store_url,
                                             given.ca_certificate,
                                             given.ca_private_key,
                                             given.user_secret,
                                             given.secrets_key,
                                             given.mark};
  return !given.controllers.empty() && std::ranges::none_of(needed, &std::string_view::empty);
}

}  // namespace

Invitation read_invitation(const fs::path& file) {
  constexpr const char* hint = "`drover invite FILE` writes one, in the home of any controller";
  if (!fs::is_regular_file(file)) {
    throw Error(ErrorKind::not_found, "an invitation is a file, and '{}' is none", file.string())
        .with_hint("{}; a controller that has joined needs no --join again", hint);
  }
  std::optional<Invitation> invitation = invitation_in(file);
  if (invitation && invitation->format > Invitation().format) {
    throw Error(ErrorKind::not_supported,
                "the invitation {} has format {}, and this drover reads {}", file.string(),
                invitation->format, Invitation().format)
        .with_hint("give every controller the same drover");
  }
  if (invitation && is_whole(*invitation)) return std::move(*invitation);
  throw Error(ErrorKind::invalid, "{} is not an invitation, or is damaged", file.string())
      .with_hint("{}", hint);
}

}  // namespace drover::controller
