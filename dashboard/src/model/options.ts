// An option's value as the text of its field, and back.

import { parseExactly } from "../api/exact_json";
import { Failure } from "../api/failure";
import type { Setting } from "../api/wire";

/** What the user has typed, or null to return to the default. */
export type Draft = string | null;

const longestOneLiner = 40;

export function isStructured({ type }: Setting): boolean {
  return type === "list" || type === "map" || type === "any";
}

export function textOf(setting: Setting, value: unknown): string {
  if (value === null) return "";
  if (typeof value === "string" && !isStructured(setting)) return value;
  const oneLine = JSON.stringify(value);
  return oneLine.length <= longestOneLiner ? oneLine : JSON.stringify(value, null, 2);
}

/** Other types go as they were typed, for the controller to convert or refuse. */
export function valueOf(name: string, setting: Setting, draft: Draft): unknown {
  if (draft === null || setting.type === "string") return draft;
  if (!isStructured(setting)) return draft.trim();
  try {
    return parseExactly(draft.trim());
  } catch (error) {
    const message = `option '${name}' is not valid JSON: ${(error as Error).message}`;
    throw new Failure("invalid", message, 'text goes in double quotes: `["a", "b"]`');
  }
}
