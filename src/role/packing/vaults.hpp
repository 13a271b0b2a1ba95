#pragma once

#include "charm/contents.hpp"
#include "data/vault.hpp"
#include "wire/entities.hpp"

namespace drover::role::packing {

/// The user's own name for a file of the charm, for errors.
using SourceOfMember = std::function<fs::path(const std::string&)>;

/// Whole files, or `!vault` values.
bool has_vaults(const charm::Contents& contents);

/// Opens them all, also those inside others. Throws `denied`, at its place, for one that no
/// password opens, and `refused` if one of the files is a password.
wire::OpenedVaults open_vaults(const charm::Contents& contents, const data::Vault& vault,
                               const SourceOfMember& source_of);

}  // namespace drover::role::packing
