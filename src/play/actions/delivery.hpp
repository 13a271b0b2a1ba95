#pragma once

#include "play/actions/action.hpp"

namespace drover::play::actions {

/// Content on its way to a host.
struct Parcel {
  std::string name;                  ///< What it is called in a `dest` that is a folder.
  std::optional<std::string> bytes;  ///< None for a large file, which is streamed.
  fs::path file;                     ///< Where it came from, if it came from one file.
  bool is_secret = false;            ///< From a vault, so it has no diff.
};

Parcel parcel_of_file(const Step& step, const fs::path& file, bool decrypts);

/// A template's `src`, and the options that say how it is written and rendered.
std::vector<modules::Option> rendering_options();

/// Renders a template, and takes those options out of the arguments.
Parcel take_rendered_parcel(const Step& step, data::Dict& arguments);

/// Gives the parcel's content in pieces, then an empty one.
std::function<std::string()> stream_of(Parcel parcel);

/// The `mode` option as the host is to get it, where "preserve" is the source's.
data::Value mode_for(const Parcel& parcel, const data::Value& given);

/// Has the host's `copy` module install it: in one call, or if it is large, with the checksum
/// first and the content only if that differs.
Work deliver(Step& step, Parcel parcel, data::Dict arguments);

/// Takes a flag out of arguments that are to go on to the host.
bool take_flag(data::Dict& arguments, const char* name, bool fallback);

/// A file on the control node, named by an argument and found as `Templar::find_file` does.
fs::path find_source(const Step& step, const std::string& subfolder, const data::Value& name);

}  // namespace drover::play::actions
