import type { PortRange } from "../api/wire";

const numbers = new Intl.NumberFormat("en");
const clock = new Intl.DateTimeFormat("en-GB", { timeStyle: "medium" });

export function numeral(count: number): string {
  return numbers.format(count);
}

export function counted(count: number, noun: string): string {
  return `${numeral(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function timeOfDay(time: number): string {
  return clock.format(time);
}

export function dateAndTime(time: number): string {
  return new Date(time).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "medium" });
}

/** In its largest whole unit: "3 min". */
export function age(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  if (seconds < 120) return `${seconds} s`;
  if (seconds < 2 * 3600) return `${Math.floor(seconds / 60)} min`;
  if (seconds < 48 * 3600) return `${Math.floor(seconds / 3600)} h`;
  return `${Math.floor(seconds / (24 * 3600))} days`;
}

export function duration(ms: number): string {
  if (ms < 1000) return `${ms} ms`;
  return ms < 60_000 ? `${(ms / 1000).toFixed(1)} s` : age(ms);
}

export function portList(ports: readonly PortRange[]): string {
  const texts = ports.map(({ from, to, protocol }) => {
    if (protocol === "icmp") return protocol;
    return from === to ? `${from}/${protocol}` : `${from}-${to}/${protocol}`;
  });
  return texts.join(", ");
}

/** Keeps the items in whose text every word of the filter occurs. "web/1" does not find web/10. */
export function filtered<Item>(
  items: readonly Item[],
  filter: string,
  textOf: (item: Item) => string,
): readonly Item[] {
  const typed = filter
    .toLowerCase()
    .split(/[\s,]+/)
    .filter(Boolean);
  const words = typed.map((word) => (/[a-z].*[:/]\d+$/.test(word) ? `${word} ` : word));
  if (words.length === 0) return items;
  return items.filter((item) => {
    const text = `${textOf(item).toLowerCase().replaceAll(",", " ")} `;
    return words.every((word) => text.includes(word));
  });
}
