import type { Unit } from "../api/wire";
import { useControls } from "../frame/controls";
import { filtered, portList } from "../model/format";
import { isRunning, unitHealth } from "../model/health";
import type { Snapshot } from "../model/mirror";
import { withoutOwnEndpoint } from "../model/names";
import { UnitBadges } from "../parts/badges";
import { Empty } from "../parts/empty";
import { StatusLine } from "../parts/status";
import { Cell, Table } from "./table";
import { WindowedList } from "./windowed_list";

function activityOf(unit: Unit): string {
  return isRunning(unit) ? withoutOwnEndpoint(unit.agent.message) : unit.agent.current;
}

function textOf(unit: Unit): string {
  const { tone, word, message } = unitHealth(unit);
  const place = `machine:${unit.machine} ${unit.addresses.private_address} ${portList(unit.ports)}`;
  const lead = unit.is_leader ? "leader" : "";
  return `unit:${unit.name} is:${tone} ${word} ${message} ${activityOf(unit)} ${place} ${lead}`;
}

export function UnitList(props: { snapshot: Snapshot; filter: string; selected: string }) {
  const { select } = useControls();
  const all = [...props.snapshot.units.values()];
  const units = filtered(all, props.filter, textOf);
  return (
    <Table
      kind="units"
      headings={["Unit", "Status", "Agent", "Machine", "Address", "Ports"]}
      shown={units.length}
      total={all.length}
      whenEmpty={
        <Empty icon="graph" title="No units yet">
          They are listed here as soon as an application has some.
        </Empty>
      }
    >
      <WindowedList
        key={props.filter}
        label="Units"
        items={units}
        keyOf={(unit) => unit.name}
        selected={props.selected}
        onSelect={(unit) => select(unit.name)}
      >
        {(unit) => (
          <>
            <span class="beside">
              <Cell text={unit.name} look="name" />
              <UnitBadges unit={unit} />
            </span>
            <StatusLine health={unitHealth(unit)} />
            <Cell text={activityOf(unit)} />
            <Cell text={unit.machine} />
            <Cell text={unit.addresses.private_address} />
            <Cell text={portList(unit.ports)} />
          </>
        )}
      </WindowedList>
    </Table>
  );
}
