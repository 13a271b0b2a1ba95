import type { Unit } from "../api/wire";
import { useControls } from "../frame/controls";
import { numeral } from "../model/format";
import { withoutOwnEndpoint } from "../model/names";
import { Spinner } from "../parts/status";
import { Elapsed } from "../parts/text";

const mostNamed = 3;

/** A role tells of the task that it is at through its status. */
function workOf({ agent, workload }: Unit): string {
  const activity = withoutOwnEndpoint(agent.message).replace(/^running /, "");
  const hasDetail = workload.current === "maintenance" && workload.message !== "";
  return hasDetail ? `${activity}: ${workload.message}` : activity;
}

/** One line, whatever runs, so that the list below it keeps still. */
export function RunningNow({ units }: { units: readonly Unit[] }) {
  const { select, showUnits } = useControls();
  const longestFirst = [...units].sort((left, right) => left.agent.since - right.agent.since);
  return (
    <div class="running-now" role="group" aria-label="Running now">
      <span class="caption">Now</span>
      {units.length === 0 && <span class="quiet">No hook is running.</span>}
      {longestFirst.slice(0, mostNamed).map((unit) => (
        <button key={unit.name} class="chip" title={workOf(unit)} onClick={() => select(unit.name)}>
          <Spinner />
          <strong>{unit.name}</strong>
          <span class="clipped">{workOf(unit)}</span>
          <Elapsed since={unit.agent.since} />
        </button>
      ))}
      {units.length > mostNamed && (
        <button class="link" onClick={() => showUnits("running")}>
          {numeral(units.length - mostNamed)} more
        </button>
      )}
    </div>
  );
}
