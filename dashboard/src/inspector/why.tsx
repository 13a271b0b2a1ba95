import { useEffect, useState } from "preact/hooks";
import type { Obstacle } from "../api/wire";
import { numeral } from "../model/format";
import type { Snapshot } from "../model/mirror";
import { withoutOwnEndpoint } from "../model/names";
import { StatusMark } from "../parts/status";
import { FailureNote, Output, Prose } from "../parts/text";
import { useAnswer } from "../parts/use_answer";
import { Section } from "./pieces";

const shortestRestMs = 600;
const longestRestMs = 10_000;
const linesAtATime = 5;

/** Asks again after a rest, if the model has changed or something was still in the way. */
function useObstacles(entity: string, snapshot: Snapshot) {
  const [round, setRound] = useState(0);
  const state = useAnswer(
    async (call) => {
      const began = performance.now();
      const obstacles = await call("Client.Why", entity);
      return { obstacles, askedAt: snapshot, tookMs: performance.now() - began };
    },
    [round],
  );
  const { answer, failure } = state;
  const isDue = answer ? answer.askedAt !== snapshot || answer.obstacles.length > 0 : !!failure;
  useEffect(() => {
    if (!isDue) return undefined;
    // A controller that is slow to answer is asked less often.
    const restMs = Math.min(longestRestMs, shortestRestMs + 5 * (answer?.tookMs ?? 0));
    const timer = setTimeout(() => setRound((last) => last + 1), restMs);
    return () => clearTimeout(timer);
  }, [isDue, state]);
  return { obstacles: answer?.obstacles, failure };
}

/** The answer of `drover why`. The entity "" is the model. */
export function Why({ entity, snapshot }: { entity: string; snapshot: Snapshot }) {
  const { obstacles, failure } = useObstacles(entity, snapshot);
  const [limit, setLimit] = useState(linesAtATime);
  const hidden = (obstacles?.length ?? 0) - limit;
  return (
    <Section title="Why it waits">
      <FailureNote failure={failure} />
      {!obstacles && !failure && <p class="quiet">Asking the controller…</p>}
      {obstacles?.length === 0 && (
        <p class="beside">
          <StatusMark tone="active" />
          {entity ? "It is waiting for nothing." : "The model is settled: no work is left."}
        </p>
      )}
      {obstacles?.slice(0, limit).map((obstacle, index) => (
        <Line key={index} obstacle={obstacle} />
      ))}
      {hidden > 0 && (
        <button class="link more" onClick={() => setLimit(limit * 4)}>
          {numeral(hidden)} more
        </button>
      )}
    </Section>
  );
}

function Line({ obstacle }: { obstacle: Obstacle }) {
  const { entity, reason, output, hint, depth } = obstacle;
  return (
    <div class="obstacle" style={{ marginLeft: Math.min(depth, 6) * 14 }}>
      <p>
        <strong>{withoutOwnEndpoint(entity)}</strong> {withoutOwnEndpoint(reason)}
      </p>
      <Output text={output} />
      {hint && (
        <p class="quiet small">
          <Prose text={hint} />
        </p>
      )}
    </div>
  );
}
