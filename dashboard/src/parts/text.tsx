import { useEffect, useState } from "preact/hooks";
import type { Failure } from "../api/failure";
import { age, dateAndTime } from "../model/format";
import { withoutOwnEndpoint } from "../model/names";
import { StatusMark } from "./status";

/** The controller's own words, in which commands stand between backticks. */
export function Prose({ text }: { text: string }) {
  const parts = withoutOwnEndpoint(text).split(/`([^`]+)`/);
  return <>{parts.map((part, index) => (index % 2 === 1 ? <code>{part}</code> : part))}</>;
}

/** What a hook or a task printed. */
export function Output({ text }: { text: string }) {
  return text.trim() === "" ? null : <pre class="output">{text.trimEnd()}</pre>;
}

export function FailureNote({ failure }: { failure: Failure | null | undefined }) {
  if (!failure) return null;
  return (
    <div class="callout" data-tone="error" role="alert">
      <StatusMark tone="error" />
      <div>
        <p>{failure.message}</p>
        {failure.hint && (
          <p class="quiet">
            <Prose text={failure.hint} />
          </p>
        )}
      </div>
    </div>
  );
}

/** The time since then, which keeps itself up to date. */
export function Elapsed({ since }: { since: number }) {
  const [, setTick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTick(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  return <time title={dateAndTime(since)}>{age(Date.now() - since)}</time>;
}
