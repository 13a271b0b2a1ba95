#include "cli/deploying/upload.hpp"

#include "base/digest.hpp"
#include "cli/deploying/role_choice.hpp"

namespace drover::cli {
namespace {

Task<void> upload_in_chunks(Connection& model, std::string_view rest, wire::client::Chunk chunk,
                            wire::OpenedVaults vaults = {}) {
  while (!chunk.last) {
    const std::string_view bytes = rest.substr(0, wire::client::charm_chunk_size);
    rest.remove_prefix(bytes.size());
    chunk.data = to_base64(bytes);
    chunk.last = rest.empty();
    if (chunk.last) chunk.vaults = vaults;
    co_await model.call(wire::client::upload, chunk);
  }
}

}  // namespace

charm::Archive load_local_charm(const Invocation& call, const std::string& given,
                                const std::string& application) {
  const bool looks_like_path = given.find_first_of("./") != std::string::npos;
  if (given.starts_with("ch:") || (!looks_like_path && !fs::exists(given))) {
    throw Error(ErrorKind::not_supported, "drover cannot fetch '{}' from Charmhub", given)
        .with_hint("download the charm, and give the path of its .charm file or its folder");
  }
  return role_packer_for(call)->load(given, application);
}

Task<void> upload_charm(Connection& model, const charm::Archive& charm) {
  if (co_await model.call(wire::client::has_charm, charm.id)) co_return;
  co_await upload_in_chunks(model, charm.bytes, {}, charm.vaults);
}

Flag resource_flag() {
  return {.names = "--resource",
          .value = "NAME=FILE",
          .help = "the file for one of the charm's resources",
          .repeats = true};
}

ResourceFiles resource_files(const std::vector<std::string>& pairs,
                             const charm::Metadata* metadata) {
  ResourceFiles files;
  for (const std::string& pair : pairs) {
    const std::size_t equals = pair.find('=');
    if (equals == std::string::npos)
      throw Error(ErrorKind::invalid, "expected NAME=FILE, not '{}'", pair);
    const std::string name = pair.substr(0, equals);
    if (metadata != nullptr) charm::check_resource_name(*metadata, name);
    files[name] = pair.substr(equals + 1);
    charm::read_resource(files[name]);
  }
  return files;
}

Task<void> upload_resources(Connection& model, std::string application, ResourceFiles files) {
  for (const auto& [name, file] : files) {
    const std::string bytes = charm::read_resource(file);
    co_await upload_in_chunks(model, bytes, {.application = application, .resource = name});
  }
}

}  // namespace drover::cli
