import { useState } from "preact/hooks";
import type { Application, Unit } from "../api/wire";
import { counted } from "../model/format";
import { Icon } from "../parts/icon";
import { FailureNote } from "../parts/text";
import { useAction } from "../parts/use_action";
import { Section } from "./pieces";
import { RemoveUnit } from "./remove_unit";

/** A slip of the finger here starts machines. `drover add-unit` takes more. */
const mostAddedAtOnce = 100;

export function Scale({
  application,
  units,
}: {
  application: Application;
  units: readonly Unit[];
}) {
  const action = useAction();
  const [count, setCount] = useState("1");
  const newest = units.findLast((unit) => unit.life === "alive");

  function add(event: Event) {
    event.preventDefault();
    action.run(async (call) => {
      const request = { application: application.name, count: Number(count) };
      const added = await call("Client.AddUnits", request);
      return `Added ${added.length <= 3 ? added.join(", ") : counted(added.length, "unit")}.`;
    });
  }

  return (
    <Section title="Scale">
      <div class="controls">
        <form class="joined" onSubmit={add}>
          <input
            type="number"
            aria-label="How many units to add"
            required
            min={1}
            max={mostAddedAtOnce}
            value={count}
            onInput={(event) => setCount(event.currentTarget.value)}
          />
          <button class="button" {...action.button}>
            <Icon name="plus" />
            {count === "1" ? "Add unit" : "Add units"}
          </button>
        </form>
        {newest && <RemoveUnit application={application} unit={newest.name} />}
      </div>
      <FailureNote failure={action.failure} />
    </Section>
  );
}
