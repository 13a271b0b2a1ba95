#pragma once

#include "playbook/library.hpp"

namespace drover::playbook {

/// The file's plays, with those of the playbooks that it imports.
std::vector<Play> load_playbook(Library& library, const fs::path& file);

/// One play, given as it would be written in a playbook in `folder`.
Play load_play(Library& library, const data::Value& written, const fs::path& folder);

}  // namespace drover::playbook
