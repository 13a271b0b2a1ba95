#pragma once

// A model, written as a bundle.

#include "charm/bundle.hpp"
#include "wire/client_facade.hpp"
#include "wire/exporting.hpp"

namespace drover::cli {

struct ModelToExport {
  wire::ModelStatus status;
  wire::client::AllMachineDetails details;
  wire::client::Settings config;
  std::vector<wire::SecretInfo> secrets;
  charm::PoolNames pool;
};

/// A charm or a resource that the bundle names.
struct ExportedFile {
  wire::client::Download source;
  std::string digest;
};

struct ExportedBundle {
  std::string text;
  std::map<fs::path, ExportedFile> files;  ///< By their paths beside the bundle.
  std::vector<std::string> omissions;      ///< What a bundle cannot say, a sentence each.
};

/// Leaves out what is being removed. Throws `refused` if that leaves no application.
ExportedBundle bundle_of(ModelToExport model);

}  // namespace drover::cli
