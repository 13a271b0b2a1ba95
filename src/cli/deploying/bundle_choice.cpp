#include "cli/deploying/bundle_choice.hpp"

#include "cli/deploying/role_choice.hpp"
#include "cli/pool/choice.hpp"

namespace drover::cli {

Flag overlay_flag() {
  return {.names = "--overlay",
          .value = "FILE",
          .help = "lay this bundle file over the first",
          .repeats = true};
}

Flag trust_flag() {
  return {.names = "--trust", .help = "let charms that ask for it use credential-get"};
}

Task<charm::Bundle> bundle_given_to(const Invocation& call) {
  const charm::PoolNames pool = names_of(co_await pool_of(call));
  const std::vector<std::string> overlays = call.arguments.values("overlay");
  charm::Bundle bundle =
      charm::load_bundle(call.arguments.operands.at(0), {overlays.begin(), overlays.end()}, pool,
                         role_packer_for(call).get());
  for (const auto& [name, application] : bundle.applications) {
    if (!application.is_trusted || call.arguments.has("trust")) continue;
    throw Error(ErrorKind::refused, "the bundle asks that {} be trusted", name)
        .at(application.place)
        .with_hint("give --trust to agree");
  }
  co_return bundle;
}

}  // namespace drover::cli
