import type { Snapshot } from "../model/mirror";
import { FilterField } from "../parts/filter_field";
import { Icon } from "../parts/icon";
import { Tabs } from "../parts/tabs";
import { MachineList } from "./machine_list";
import { Timeline } from "./timeline";
import { UnitList } from "./unit_list";

export interface Listing {
  tab: "Timeline" | "Units" | "Machines";
  filter: string;
  /** The application or unit whose hooks the timeline keeps to, if any. */
  scope: string;
}

interface Props {
  snapshot: Snapshot;
  selected: string;
  listing: Listing;
  onChange: (listing: Listing) => void;
}

export function Lists({ snapshot, selected, listing, onChange }: Props) {
  const { tab, filter, scope } = listing;
  return (
    <section class="lists" aria-label="Timeline, units and machines">
      <div class="bar">
        <Tabs<Listing["tab"]>
          tabs={[
            { name: "Timeline" },
            { name: "Units", count: snapshot.units.size },
            { name: "Machines", count: snapshot.machines.size },
          ]}
          current={tab}
          onChoose={(name) => onChange({ tab: name, filter: "", scope: "" })}
        />
        {scope && (
          <button
            class="chip"
            title="Show all hooks"
            onClick={() => onChange({ ...listing, scope: "" })}
          >
            Only <strong>{scope}</strong>
            <Icon name="close" />
          </button>
        )}
        <FilterField
          label={`Filter ${tab === "Timeline" ? "hooks" : tab.toLowerCase()}`}
          value={filter}
          onChange={(text) => onChange({ ...listing, filter: text })}
        />
      </div>
      <div class="list-panel" role="tabpanel" aria-label={tab}>
        {tab === "Timeline" && (
          <Timeline key={scope} snapshot={snapshot} filter={filter} scope={scope} />
        )}
        {tab === "Units" && <UnitList snapshot={snapshot} filter={filter} selected={selected} />}
        {tab === "Machines" && (
          <MachineList snapshot={snapshot} filter={filter} selected={selected} />
        )}
      </div>
    </section>
  );
}
