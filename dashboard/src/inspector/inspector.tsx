import type { Snapshot } from "../model/mirror";
import { kindOf } from "../model/names";
import { Empty } from "../parts/empty";
import { ApplicationPanel } from "./application_panel";
import { MachinePanel } from "./machine_panel";
import { ModelPanel } from "./model_panel";
import { Heading } from "./pieces";
import { UnitPanel } from "./unit_panel";

interface Props {
  snapshot: Snapshot;
  selected: string;
}

export function Inspector(props: Props) {
  return (
    <aside class="inspector" aria-label="Inspector">
      <Panel key={props.selected} {...props} />
    </aside>
  );
}

function Panel({ snapshot, selected }: Props) {
  if (selected === "") return <ModelPanel snapshot={snapshot} />;
  const application = snapshot.applications.get(selected);
  if (application) return <ApplicationPanel snapshot={snapshot} application={application} />;
  const unit = snapshot.units.get(selected);
  if (unit) return <UnitPanel snapshot={snapshot} unit={unit} />;
  const machine = snapshot.machines.get(selected);
  if (machine) return <MachinePanel snapshot={snapshot} machine={machine} />;
  return (
    <>
      <Heading kind={kindOf(selected)} name={selected} />
      <Empty icon="note" title={`This ${kindOf(selected)} is gone`}>
        It is no longer in the model.
      </Empty>
    </>
  );
}
