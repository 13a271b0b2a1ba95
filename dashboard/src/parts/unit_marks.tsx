import type { Unit } from "../api/wire";
import { numeral } from "../model/format";
import { isRunning, tally, unitHealth } from "../model/health";
import { StatusMark } from "./status";

const mostMarks = 8;

/** A mark for each unit, or a bar if they are many. */
export function UnitMarks({ units }: { units: readonly Unit[] }) {
  if (units.length > mostMarks) return <UnitBar units={units} />;
  return (
    <span class="unit-marks">
      {units.map((unit) => {
        const { tone, word } = unitHealth(unit);
        return (
          <span key={unit.name} class={isRunning(unit) ? "unit-mark running" : "unit-mark"}>
            <StatusMark tone={tone} label={`${unit.name}: ${word}`} />
          </span>
        );
      })}
    </span>
  );
}

function UnitBar({ units }: { units: readonly Unit[] }) {
  const counts = tally(units);
  const label = counts.map(({ tone, count }) => `${numeral(count)} ${tone}`).join(", ");
  return (
    <span class="unit-bar" role="img" aria-label={label} title={label}>
      {counts.map(({ tone, count }) => (
        <span key={tone} data-tone={tone} style={{ flexGrow: count }} />
      ))}
    </span>
  );
}
