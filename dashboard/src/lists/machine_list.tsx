import type { Machine } from "../api/wire";
import { useControls } from "../frame/controls";
import { filtered } from "../model/format";
import { machineHealth } from "../model/health";
import type { Snapshot } from "../model/mirror";
import { Empty } from "../parts/empty";
import { StatusLine } from "../parts/status";
import { Cell, Table } from "./table";
import { WindowedList } from "./windowed_list";

export function MachineList(props: { snapshot: Snapshot; filter: string; selected: string }) {
  const { snapshot, filter, selected } = props;
  const { select } = useControls();

  function unitNames({ id }: Machine): string {
    const names = snapshot.unitsOn(id).map((unit) => unit.name);
    return names.join(", ");
  }

  const machines = filtered([...snapshot.machines.values()], filter, (machine) => {
    const { word, message } = machineHealth(machine);
    const place = `${machine.addresses.private_address} ${machine.instance_id} ${machine.hostname}`;
    return `machine:${machine.id} is:${word} ${message} ${unitNames(machine)} ${place}`;
  });
  return (
    <Table
      kind="machines"
      headings={["Machine", "Status", "Units", "Address", "Instance"]}
      shown={machines.length}
      total={snapshot.machines.size}
      whenEmpty={
        <Empty icon="server" title="No machines yet">
          One is started for each unit that needs it.
        </Empty>
      }
    >
      <WindowedList
        key={filter}
        label="Machines"
        items={machines}
        keyOf={(machine) => machine.id}
        selected={selected}
        onSelect={(machine) => select(machine.id)}
      >
        {(machine) => (
          <>
            <Cell text={machine.id} look="name" />
            <StatusLine health={machineHealth(machine)} />
            <Cell text={unitNames(machine)} />
            <Cell text={machine.addresses.private_address} />
            <Cell text={machine.instance_id} />
          </>
        )}
      </WindowedList>
    </Table>
  );
}
