#pragma once

#include "data/loader.hpp"

namespace drover::playbook {

using Names = std::vector<std::string>;

/// What a keyword may be written on.
enum class Holder { play, playbook_import, role_entry, block, task, handler, dynamic_include };

const Names& keywords_of(Holder holder);
bool is_among(std::string_view name, const Names& names);

/// Refuses the first key that is not `valid`, with the nearest that is. `what` reads "a Play".
void check_keys(const data::Dict& written, const Names& valid, std::string_view what);

/// Those of the written keywords that tasks inherit. One that is None counts as not written.
data::Dict inherited_keywords(const data::Dict& written);

/// A `vars` keyword as a dict, or None.
data::Value variables_in(const data::Value& written, const data::Warn& warn);

/// A list's items, nothing for None, and any other value alone.
data::List as_items(const data::Value& value);

/// The error at that value's place, unless it has a place already or the value has none.
Error placed(Error error, const data::Value& where);

/// "site.yml:4:7"
std::string position_of(const data::Origin& origin);

/// A flag of the playbook's own, which has been evaluated. Throws for what is not one.
bool flag_of(const data::Value& value, std::string_view keyword);

}  // namespace drover::playbook
