import type { Machine } from "../api/wire";
import { machineHealth } from "../model/health";
import type { Snapshot } from "../model/mirror";
import { Facts, Heading, Section, UnitRows } from "./pieces";
import { Why } from "./why";

export function MachinePanel({ snapshot, machine }: { snapshot: Snapshot; machine: Machine }) {
  const { id, addresses } = machine;
  return (
    <>
      <Heading kind="machine" name={id} health={machineHealth(machine)} />
      <div class="panel-body">
        <Why entity={id} snapshot={snapshot} />
        <Section title="Units">
          <UnitRows units={snapshot.unitsOn(id)} filter={`machine:${id}`} />
        </Section>
        <Section title="About">
          <Facts
            facts={{
              Instance: machine.instance_id,
              "Host name": machine.hostname,
              Address: addresses.private_address,
              "Public address": addresses.public_address,
            }}
          />
        </Section>
      </div>
    </>
  );
}
