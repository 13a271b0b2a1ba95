import type { Application, Unit } from "../api/wire";
import { useControls } from "../frame/controls";
import { counted } from "../model/format";
import { applicationHealth } from "../model/health";
import { ApplicationBadges } from "../parts/badges";
import { StatusLine } from "../parts/status";
import { UnitMarks } from "../parts/unit_marks";
import { type Point, nodeSize } from "./layout";

interface Props {
  application: Application;
  units: readonly Unit[];
  centre: Point;
  isSelected: boolean;
}

export function ApplicationNode({ application, units, centre, isSelected }: Props) {
  const { select } = useControls();
  const health = applicationHealth(application, units);
  const left = Math.round(centre.x - nodeSize.width / 2);
  const top = Math.round(centre.y - nodeSize.height / 2);
  return (
    <button
      class="node"
      data-tone={health.tone}
      style={{ left, top, ...nodeSize }}
      aria-label={`${application.name}: ${health.word}, ${counted(units.length, "unit")}`}
      aria-pressed={isSelected}
      onClick={() => select(isSelected ? "" : application.name)}
    >
      <span class="node-head">
        <span class="node-name clipped" title={application.name}>
          {application.name}
        </span>
        <ApplicationBadges application={application} />
      </span>
      <StatusLine health={health} />
      <span class="node-units">
        <UnitMarks units={units} />
        <span class="quiet">{counted(units.length, "unit")}</span>
      </span>
    </button>
  );
}
