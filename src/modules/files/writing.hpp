#pragma once

#include "modules/files/attributes.hpp"
#include "modules/files/checksum.hpp"

namespace drover::modules {

/// These, the file options, and `backup` and `validate`.
std::vector<Option> with_writing_options(std::vector<Option> options);

/// Puts the content at `path` in one step, and sets `changed`; in check mode, only the latter. The
/// file keeps the owner, mode, flags and extended attributes of the one it replaces, except as
/// `attributes` says, and is never seen without them. A link there is replaced, not followed.
///
/// It honours the call's `validate`, `backup` and `unsafe_writes`, and returns the backup's path.
/// `written` may name a private file beside `path` that has the content already, and is then used
/// up.
std::optional<std::string> install_file(Context& context, const std::string& path,
                                        const Content& content, Attributes& attributes,
                                        const std::string& written = "");

/// The `diff` between a file and what is to replace it. What is binary or long is left out.
data::Dict content_diff(const std::string& path, const Content& content);

/// What `copy` and `assemble` do with content that differs: `install_file`, and its result fields.
void deliver_file(Context& context, const std::string& path, const Content& content,
                  Attributes& attributes, const std::string& written = "");

}  // namespace drover::modules
