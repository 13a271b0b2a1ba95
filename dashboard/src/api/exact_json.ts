// JavaScript has one kind of number, so a role's `8.0` would come back as `8`, and a 64-bit id with
// other digits. Where the browser has raw JSON, such numbers stay as they were written.

const { rawJSON } = JSON as { rawJSON?: (text: string) => unknown };

function keepNumber(_key: string, value: unknown, context?: { source?: string }): unknown {
  const source = context?.source;
  if (typeof value !== "number" || source === undefined || rawJSON === undefined) return value;
  if (/^-?\d+$/.test(source)) return Number.isSafeInteger(value) ? value : rawJSON(source);
  return Number.isSafeInteger(value) ? rawJSON(`${value}.0`) : value;
}

/** What it gives is for `JSON.stringify`, and not for arithmetic. */
export function parseExactly(text: string): unknown {
  return JSON.parse(text, keepNumber);
}
