// Reshaping dicts and nested lists. These evaluate only the items that they must look into.

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "jinja/ansible/calls.hpp"
#include "jinja/ansible/tables.hpp"
#include "jinja/ansible/value_set.hpp"
#include "jinja/limits.hpp"
#include "jinja/objects.hpp"

namespace drover::jinja::ansible {

namespace {

bool counts_as_null(const Value& value) {
  return value.is_none() ||
         (value.is_string() && (value.as_string() == "None" || value.as_string() == "null"));
}

void flatten_into(List& flat, const List& items, std::int64_t levels, bool skips_nulls) {
  check_stack();
  for (const Value& stored : items) {
    Value item = resolve(stored);
    if (item.is_list() && levels > 0) {
      flatten_into(flat, item.as_list(), levels - 1, skips_nulls);
    } else if (!skips_nulls || !counts_as_null(item)) {
      flat.push_back(std::move(item));
    }
  }
  check_list_size(static_cast<double>(flat.size()));
}

Value flatten_filter(const Call& call) {
  const auto [items, levels, skips_nulls] =
      call.bind({"mylist", {"levels", nullptr}, {"skip_nulls", true}});
  const std::int64_t depth = levels.is_none() ? std::numeric_limits<std::int64_t>::max()
                                              : call.filter("int", {levels}).as_int();
  List flat;
  flatten_into(flat, items_of(items), depth, truth_of(skips_nulls));
  return flat;
}

struct Merging {
  bool is_recursive = false;
  std::string lists;
};

List merge_lists(List older, List newer, const std::string& how) {
  if (how == "keep") return older;
  if (how.ends_with("_rp")) {
    const ValueSet replacing(newer);
    std::erase_if(older, [&](const Value& item) { return replacing.contains(item); });
  }
  if (how.starts_with("prepend")) std::swap(older, newer);
  older.insert(older.end(), newer.begin(), newer.end());
  return older;
}

bool are_same_entries(const Dict& one, const Dict& other) {
  return one.size() == other.size() && resolve_fully(one) == resolve_fully(other);
}

void merge_into(Dict& merged, const Dict& newer, const Merging& merging);

Value merge_values(const Value& stored_older, const Value& stored_newer, const Merging& merging) {
  const Value older = resolve(stored_older);
  Value newer = resolve(stored_newer);
  if (merging.is_recursive && is_mapping(older) && is_mapping(newer)) {
    Dict merged = entries_of(older);
    merge_into(merged, entries_of(newer), merging);
    return merged;
  }
  if (merging.lists != "replace" && older.is_list() && newer.is_list()) {
    return merge_lists(older.as_list(), newer.as_list(), merging.lists);
  }
  return newer;
}

void merge_into(Dict& merged, const Dict& newer, const Merging& merging) {
  check_stack();
  // As in Ansible, merging a dict with its equal does not double its lists.
  const bool adds_items = merging.lists == "append" || merging.lists == "prepend";
  if (adds_items && are_same_entries(merged, newer)) return;
  const bool looks_inside = merging.is_recursive || merging.lists != "replace";
  for (const auto& [key, value] : newer) {
    const Value* older = looks_inside ? merged.find_key(key) : nullptr;
    merged.set(key, older ? merge_values(*older, value, merging) : value);
  }
}

Merging merging_asked_by(const Call& call) {
  Merging merging{.lists = "replace"};
  for (const auto& [name, value] : call.keywords) {
    if (name == "recursive") {
      merging.is_recursive = truth_of(value);
    } else if (name == "list_merge") {
      merging.lists = text_of(value);
    } else {
      throw Error(ErrorKind::invalid,
                  "'recursive' and 'list_merge' are the only valid keyword arguments");
    }
  }
  static const std::vector<std::string> ways{"replace", "keep",      "append",
                                             "prepend", "append_rp", "prepend_rp"};
  if (std::ranges::find(ways, merging.lists) == ways.end()) {
    throw Error(ErrorKind::invalid, "'list_merge' cannot be '{}'", merging.lists)
        .with_nearest(merging.lists, ways);
  }
  return merging;
}

Value combine_filter(const Call& call) {
  const Merging merging = merging_asked_by(call);
  List dicts;
  flatten_into(dicts, call.positional, 1, true);
  if (dicts.size() == 1) return dicts.front();
  for (const Value& dict : dicts) {
    if (is_mapping(defined(dict))) continue;
    throw Error(ErrorKind::invalid, "failed to combine variables, expected dicts but got a '{}'",
                dict.type_name());
  }
  if (dicts.empty()) return Dict();

  // The strongest two are merged first, which shows when a key's type changes along the way.
  Dict stronger = entries_of(dicts.back());
  for (auto dict = dicts.rbegin() + 1; dict != dicts.rend(); ++dict) {
    Dict weaker = entries_of(*dict);
    merge_into(weaker, stronger, merging);
    stronger = std::move(weaker);
  }
  return stronger;
}

Value extract_filter(const Call& call) {
  const auto [key, container, more_keys] = call.bind({"item", "container", {"morekeys", nullptr}});
  Value found = item_of(container, key);
  if (more_keys.is_none()) return found;
  for (const Value& next : more_keys.is_list() ? more_keys.as_list() : List{more_keys}) {
    if (is_undefined(found)) break;
    found = item_of(found, resolve_defined(next));
  }
  return found;
}

Value dict2items_filter(const Call& call) {
  const auto [dict, key_name, value_name] =
      call.bind({"mydict", {"key_name", "key"}, {"value_name", "value"}});
  if (!is_mapping(dict)) {
    throw Error(ErrorKind::invalid, "dict2items requires a dictionary, got {} instead.",
                dict.type_name());
  }
  List items;
  for (const auto& [key, value] : entries_of(dict)) {
    items.emplace_back(Dict{{key_name, key}, {value_name, value}});
  }
  return items;
}

Value usable_as_key(Value key) {
  if (key.is_dict() || (key.is_list() && !key.is_tuple())) {
    throw Error(ErrorKind::invalid, "unhashable type: '{}'", key.type_name());
  }
  return key;
}

Value items2dict_filter(const Call& call) {
  const auto [items, key_name, value_name] =
      call.bind({"mylist", {"key_name", "key"}, {"value_name", "value"}});
  if (!items.is_list()) {
    throw Error(ErrorKind::invalid, "items2dict requires a list, got {} instead.",
                items.type_name());
  }
  Dict dict;
  for (const Value& stored : items.as_list()) {
    const Value item = resolve_defined(stored);
    if (!is_mapping(item)) {
      throw Error(ErrorKind::invalid, "items2dict requires a list of dictionaries, got a {} in it.",
                  item.type_name());
    }
    const Dict entries = entries_of(item);
    const Value* key = entries.find_key(key_name);
    const Value* value = entries.find_key(value_name);
    if (!key || !value) {
      throw Error(ErrorKind::invalid,
                  "items2dict requires each dictionary in the list to contain the keys '{}' and "
                  "'{}'",
                  text_of(key_name), text_of(value_name));
    }
    dict.set(usable_as_key(resolve_fully(*key)), *value);
  }
  return dict;
}

/// A list's items or a dict's values, resolved. None for anything else.
std::optional<List> members_of(const Value& collection) {
  List members;
  if (collection.is_list()) {
    members = collection.as_list();
  } else if (is_mapping(collection)) {
    for (const auto& [key, value] : entries_of(collection)) members.push_back(value);
  } else {
    return std::nullopt;
  }
  for (Value& member : members) member = resolve_defined(member);
  return members;
}

Value rekey_on_member_filter(const Call& call) {
  const auto [collection, field, duplicates] = call.bind({"data", "key", {"duplicates", "error"}});
  if (duplicates != "error" && duplicates != "overwrite") {
    throw Error(ErrorKind::invalid, "duplicates parameter to rekey_on_member has unknown value: {}",
                text_of(duplicates))
        .with_nearest(text_of(duplicates), {"error", "overwrite"});
  }
  const std::optional<List> members = members_of(collection);
  if (!members) throw Error(ErrorKind::invalid, "Type is not a valid list, set, or dict");

  Dict rekeyed;
  for (const Value& member : *members) {
    if (!is_mapping(member)) throw Error(ErrorKind::invalid, "List item is not a valid dict");
    const Dict entries = entries_of(member);
    const Value* stored = entries.find_key(field);
    if (!stored) throw Error(ErrorKind::invalid, "Key {} was not found", repr_of(field));
    const Value key = usable_as_key(resolve_fully(*stored));
    if (rekeyed.find_key(key) && duplicates == "error") {
      throw Error(ErrorKind::invalid, "Key {} is not unique, cannot correctly turn into dict",
                  repr_of(key));
    }
    rekeyed.set(key, member);
  }
  return rekeyed;
}

List subelements_of(Value holder, const List& path, bool skips_missing) {
  for (const Value& key : path) {
    if (!is_mapping(holder)) {
      throw Error(ErrorKind::invalid, "the key {} should point to a dictionary, got a {}",
                  repr_of(key), holder.type_name());
    }
    const Dict entries = entries_of(holder);
    const Value* inner = entries.find_key(key);
    if (!inner && skips_missing) return {};
    if (!inner) {
      throw Error(ErrorKind::invalid, "could not find {} key in iterated item", repr_of(key))
          .with_hint("skip_missing=true passes over such items");
    }
    holder = resolve_defined(*inner);
  }
  if (!holder.is_list()) {
    throw Error(ErrorKind::invalid, "the key {} should point to a list, got a {}",
                repr_of(path.empty() ? Value() : path.back()), holder.type_name());
  }
  return holder.as_list();
}

Value subelements_filter(const Call& call) {
  const auto [collection, keys, skips_missing] =
      call.bind({"obj", "subelements", {"skip_missing", false}});
  const std::optional<List> members = members_of(collection);
  if (!members) throw Error(ErrorKind::invalid, "obj must be a list of dicts or a nested dict");

  List path;
  if (keys.is_list()) {
    path = resolve_fully(keys).as_list();
  } else if (keys.is_string()) {
    for (const std::string& key : split(keys.as_string(), '.')) path.emplace_back(key);
  } else {
    throw Error(ErrorKind::invalid, "subelements must be a list or a string");
  }

  List pairs;
  for (const Value& member : *members) {
    for (const Value& inner : subelements_of(member, path, truth_of(skips_missing))) {
      pairs.push_back(Value::tuple({member, inner}));
    }
  }
  return pairs;
}

}  // namespace

Functions structure_filters() {
  return {
      {"combine", {combine_filter, Sees::lazily}},
      {"dict2items", {dict2items_filter, Sees::lazily}},
      {"extract", {extract_filter, Sees::lazily}},
      {"flatten", {flatten_filter, Sees::lazily}},
      {"items2dict", {items2dict_filter, Sees::lazily}},
      {"rekey_on_member", {rekey_on_member_filter, Sees::lazily}},
      {"subelements", {subelements_filter, Sees::lazily}},
  };
}

}  // namespace drover::jinja::ansible
