import type { Application, Unit } from "../api/wire";
import { Icon } from "./icon";

export function ApplicationBadges({ application }: { application: Application }) {
  return (
    <span class="badges">
      {application.is_paused && <span class="badge">paused</span>}
      {application.subordinate && <span class="badge">subordinate</span>}
      {application.is_role && <span class="badge">role</span>}
      {application.exposed && (
        <span class="badge accent">
          <Icon name="globe" />
          exposed
        </span>
      )}
    </span>
  );
}

export function UnitBadges({ unit }: { unit: Unit }) {
  return (
    <span class="badges">
      {unit.is_leader && <span class="badge">leader</span>}
      {unit.is_paused && <span class="badge">paused</span>}
      {unit.is_behind && (
        <span class="badge" title="A rollout has yet to reach it">
          behind
        </span>
      )}
    </span>
  );
}
