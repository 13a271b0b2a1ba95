#include "modules/debian/ppa.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "data/formats.hpp"
#include "data/python.hpp"
#include "data/regex.hpp"
#include "modules/debian/apt_keys.hpp"
#include "modules/debian/source_lists.hpp"
#include "modules/facts/facts.hpp"
#include "modules/system/programs.hpp"
#include "modules/transfer/download.hpp"

namespace drover::modules {

Ppa::Ppa(Context& context) : context_(context), codename_(context.args.text("codename")) {
  const std::string repo = trim(context.args.text("repo"));
  const auto parts =
      data::Regex(R"(ppa:(\w[\w.+-]*)(?:/(\w[\w.+-]*)(?:/[\w.+/-]*)?)?)").full_match(repo);
  if (!parts) {
    throw Error(ErrorKind::invalid, "Invalid repository string: {}", repo)
        .with_hint("a PPA is written ppa:OWNER/NAME");
  }
  owner_ = *parts->groups[1];
  name_ = parts->groups[2].value_or("ppa");
  if (codename_.empty()) {
    data::Dict facts;
    gather_distribution(context, facts);
    codename_ = data::to_str(facts.get("distribution_release"));
  }
  if (!data::Regex(R"([\w.+-]+)").full_match(codename_)) {
    throw Error(ErrorKind::invalid, "'{}' cannot be the codename of a release", codename_);
  }
}

std::string Ppa::source() const {
  return fmt::format("deb https://ppa.launchpadcontent.net/{}/{}/ubuntu {} main", owner_, name_,
                     codename_);
}

std::string Ppa::list_name() const {
  return apt_list_name(trim(context_.args.text("repo")) + "_" + codename_);
}

void Ppa::trust() const {
  if (!find_tool("apt-key")) leave_to_python("this host has no apt-key to add a PPA's key with");
  const std::string url =
      fmt::format("https://api.launchpad.net/1.0/~{}/+archive/{}", owner_, name_);
  const data::Value archive =
      data::read_json(download_text(url, {.validate_certs = context_.args.flag("validate_certs")}));
  const data::Value* named = archive.find("signing_key_fingerprint");
  const std::string fingerprint = named != nullptr ? to_upper(data::to_str(*named)) : "";
  if (!data::Regex("[0-9A-F]{40}").full_match(fingerprint)) {
    throw Error(ErrorKind::failed, "{} names no signing key", url)
        .with_hint("a PPA has none until it has published a package");
  }
  AptKeyring keyring(context_, "");
  if (std::ranges::none_of(keyring.keys(),
                           [&](const GpgKey& key) { return fingerprint.ends_with(key.id); })) {
    keyring.receive("hkp://keyserver.ubuntu.com:80", fingerprint);
  }
}

}  // namespace drover::modules
