const collator = new Intl.Collator("en", { numeric: true });

export function naturalOrder(left: string, right: string): number {
  return collator.compare(left, right);
}

export function applicationOf(unit: string): string {
  return unit.split("/", 1)[0] ?? unit;
}

export function kindOf(entity: string): "machine" | "unit" | "application" {
  if (/^\d+$/.test(entity)) return "machine";
  return entity.includes("/") ? "unit" : "application";
}

/**
 * Every role has the endpoint `role-peers`, which its author never wrote. Its hooks are told of as
 * "peers-changed" and so on.
 */
export function withoutOwnEndpoint(text: string): string {
  return text.replaceAll("role-peers-relation-", "peers-").replaceAll("role-peers", "peers");
}
