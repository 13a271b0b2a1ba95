import type { Unit } from "../api/wire";
import { useControls } from "../frame/controls";
import { numeral } from "../model/format";
import { tally } from "../model/health";
import { StatusMark } from "./status";

/** How many units have each status. A click lists them. */
export function Tally({ units, prefix }: { units: readonly Unit[]; prefix?: string }) {
  const { showUnits } = useControls();
  return (
    <div class="tally">
      {tally(units).map(({ tone, count }) => (
        <button
          key={tone}
          class="chip"
          title="List these units"
          onClick={() => showUnits(`${prefix ?? ""} is:${tone}`.trim())}
        >
          <StatusMark tone={tone} />
          <strong>{numeral(count)}</strong> {tone}
        </button>
      ))}
    </div>
  );
}
