import type { Health, Tone } from "../model/health";

const disc = "M8 1a7 7 0 1 0 0 14A7 7 0 0 0 8 1z";
const ring = "M8 1.8a6.2 6.2 0 1 0 0 12.4A6.2 6.2 0 0 0 8 1.8z";

/** Each tone has a shape of its own, for those who cannot tell the colours apart. */
const shapes: Record<Tone | "changed", { solid?: string; cut?: string; line?: string }> = {
  active: { solid: disc, cut: "M5 8.2l2.1 2.1L11 6" },
  error: {
    solid: "M5.1 1h5.8L15 5.1v5.8L10.9 15H5.1L1 10.9V5.1z",
    cut: "M5.7 5.7l4.6 4.6m0-4.6-4.6 4.6",
  },
  blocked: {
    solid: "M6.9 1.7q1.1-1.5 2.2 0l6.3 11.2q.7 1.6-1.1 1.7H1.7q-1.8-.1-1.1-1.7z",
    cut: "M8 5.6v3.4M8 11.8v.1",
  },
  maintenance: { solid: "M8 4a4 4 0 0 1 0 8z", line: ring },
  waiting: { line: `${ring}M8 4.8V8l2.2 1.4` },
  lost: { line: `${ring}M3.8 12.2l8.4-8.4` },
  removing: { line: `${ring}M5.3 8h5.4` },
  unknown: { line: ring },
  changed: { solid: disc, cut: "M4.4 8.7Q6 5.6 8 8t3.6-.7" },
};

/** Without a label it is decoration, beside a word that says the same. */
export function StatusMark({ tone, label }: { tone: keyof typeof shapes; label?: string }) {
  const { solid, cut, line } = shapes[tone];
  return (
    <svg class="mark" data-tone={tone} viewBox="0 0 16 16" role="img" aria-hidden={!label}>
      {label && <title>{label}</title>}
      {solid && <path class="solid" d={solid} />}
      {cut && <path class="cut" d={cut} />}
      {line && <path class="line" d={line} />}
    </svg>
  );
}

export function StatusWord({ health }: { health: Health }) {
  return (
    <span class="status-word" data-tone={health.tone}>
      <StatusMark tone={health.tone} />
      {health.word}
    </span>
  );
}

export function StatusLine({ health }: { health: Health }) {
  return (
    <span class="status-line">
      <StatusWord health={health} />
      <span class="clipped quiet" title={health.message}>
        {health.message}
      </span>
    </span>
  );
}

export function Spinner() {
  return <span class="spinner" aria-hidden="true" />;
}
