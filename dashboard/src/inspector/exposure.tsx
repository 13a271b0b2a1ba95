import { useState } from "preact/hooks";
import type { Application, Unit } from "../api/wire";
import { portList } from "../model/format";
import { FailureNote } from "../parts/text";
import { useAction } from "../parts/use_action";
import { Section } from "./pieces";

export function Exposure(props: { application: Application; units: readonly Unit[] }) {
  const { name, exposed, exposed_to } = props.application;
  const action = useAction();
  const [networks, setNetworks] = useState(exposed_to.join(", "));
  const ports = portList(props.units.find((unit) => unit.ports.length > 0)?.ports ?? []);

  function toggle(event: Event) {
    event.preventDefault();
    action.run(async (call) => {
      const to = exposed ? [] : networks.split(/[\s,]+/).filter(Boolean);
      await call("Client.UpdateApplication", {
        application: name,
        exposed: !exposed,
        exposed_to: to,
      });
      return exposed ? `${name} is no longer exposed.` : `Exposed ${name}.`;
    });
  }

  return (
    <Section
      title="Exposure"
      aside={<span class="quiet small clipped">{ports || "no open ports"}</span>}
    >
      <form class="controls" onSubmit={toggle}>
        {exposed ? (
          <p class="grows">Exposed to {exposed_to.join(", ") || "everywhere"}.</p>
        ) : (
          <input
            class="grows"
            aria-label="Networks to expose it to"
            placeholder="Networks, or none for all"
            spellcheck={false}
            value={networks}
            onInput={(event) => setNetworks(event.currentTarget.value)}
          />
        )}
        <button class="button" {...action.button}>
          {exposed ? "Unexpose" : "Expose"}
        </button>
      </form>
      <FailureNote failure={action.failure} />
    </Section>
  );
}
