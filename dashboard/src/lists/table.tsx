import type { ComponentChildren } from "preact";
import { Empty } from "../parts/empty";

interface Props {
  /** Names its columns' widths in the style sheet. */
  kind: "units" | "machines" | "hooks";
  headings: string[];
  shown: number;
  total: number;
  whenEmpty: ComponentChildren;
  children: ComponentChildren;
}

/** Headings above a list, or why there is no list. */
export function Table({ kind, headings, shown, total, whenEmpty, children }: Props) {
  if (total === 0) return <>{whenEmpty}</>;
  if (shown === 0) {
    return (
      <Empty icon="search" title={`No ${kind} match`}>
        Each word of the filter must occur in a row.
      </Empty>
    );
  }
  return (
    <div class={`table ${kind}`}>
      <div class="row headings" aria-hidden="true">
        {headings.map((heading) => (
          <span key={heading}>{heading}</span>
        ))}
      </div>
      {children}
    </div>
  );
}

export function Cell({ text, look }: { text: string; look?: string }) {
  return (
    <span class={`clipped ${look ?? "quiet"}`} title={text}>
      {text}
    </span>
  );
}
