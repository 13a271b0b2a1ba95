import type { Unit } from "../api/wire";
import { portList } from "../model/format";
import { isRunning, unitHealth } from "../model/health";
import type { Snapshot } from "../model/mirror";
import { applicationOf, withoutOwnEndpoint } from "../model/names";
import { UnitBadges } from "../parts/badges";
import { Elapsed } from "../parts/text";
import { EntityLink, Facts, Heading, HooksLink, Section } from "./pieces";
import { RemoveUnit } from "./remove_unit";
import { Resolve } from "./resolve";
import { Why } from "./why";

export function UnitPanel({ snapshot, unit }: { snapshot: Snapshot; unit: Unit }) {
  const { name, agent, workload, addresses, principal } = unit;
  const application = snapshot.applications.get(applicationOf(name));
  const isRemovable = unit.life === "alive" && principal === "";
  return (
    <>
      <Heading kind="unit" name={name} health={unitHealth(unit)}>
        <UnitBadges unit={unit} />
      </Heading>
      <div class="panel-body">
        <Resolve units={[unit]} />
        <Why entity={name} snapshot={snapshot} />
        <Section title="About" aside={<HooksLink entity={name} />}>
          <Facts
            facts={{
              Application: <EntityLink name={applicationOf(name)} />,
              Machine: <EntityLink name={unit.machine} />,
              Principal: principal && <EntityLink name={principal} />,
              Workload: workload.since > 0 && (
                <>
                  {workload.current} for <Elapsed since={workload.since} />
                </>
              ),
              Agent: isRunning(unit) ? withoutOwnEndpoint(agent.message) : agent.current,
              Address: addresses.private_address,
              "Public address": addresses.public_address,
              Ports: portList(unit.ports),
            }}
          />
          {application && isRemovable && (
            <div class="controls">
              <RemoveUnit application={application} unit={name} />
            </div>
          )}
        </Section>
      </div>
    </>
  );
}
