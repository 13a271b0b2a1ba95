#pragma once

#include "modules/module.hpp"

namespace drover::modules {

/// These, and the options that every module that makes a file has: owner, group, mode and so on.
std::vector<Option> with_file_options(std::vector<Option> options);

/// What differed, for a result's `diff`.
struct AttributeDiff {
  data::Dict before;
  data::Dict after;

  void add(const char* name, data::Value old_value, data::Value new_value);
  data::Dict to_dict() const { return {{"before", before}, {"after", after}}; }
};

/// Gives files the owner, group, mode, flags and SELinux label that a call asks for, and sets the
/// call's `changed` if any differed. In check mode it only compares. It never follows a link.
class Attributes {
 public:
  explicit Attributes(Context& context) : Attributes(context, context.args.value("mode")) {}

  /// With another mode than the call's; None or "" leaves modes alone.
  Attributes(Context& context, data::Value mode)
      : context_(context), mode_(mode == data::Value("") ? data::Value() : std::move(mode)) {}

  void apply(const std::string& path);

  // The two halves of `apply`, for a draft of `destination`: a flag may forbid its renaming.
  void apply_permissions(const std::string& path, const std::string& destination);
  void apply_flags(const std::string& path);

  /// Throws what `apply` would for a bad owner, group, mode or flag, before anything is made.
  void verify();

  AttributeDiff diff;

 private:
  std::optional<unsigned> wanted_id(const std::string& option);
  void apply_ownership(const std::string& path);
  void apply_mode(const std::string& path);
  void apply_label(const std::string& path, const std::string& destination);

  /// Notes a difference, and returns whether to act on it.
  bool differs(const char* name, const data::Value& present, const data::Value& wanted);

  Context& context_;
  data::Value mode_;
};

/// Makes the folder and its missing parents, but not in check mode. Those that it makes get the
/// attributes, if there are any.
void make_folders(Context& context, const std::string& folder, Attributes* attributes = nullptr);

}  // namespace drover::modules
