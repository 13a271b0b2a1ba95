// What the inspector's panels are made of.

import type { ComponentChildren } from "preact";
import type { Unit } from "../api/wire";
import { useControls } from "../frame/controls";
import { numeral } from "../model/format";
import { type Health, unitHealth } from "../model/health";
import { withoutOwnEndpoint } from "../model/names";
import { IconButton } from "../parts/icon";
import { StatusLine, StatusWord } from "../parts/status";

export const mostUnitsNamed = 6;

interface HeadingProps {
  kind: string;
  name: string;
  health?: Health;
  children?: ComponentChildren;
}

export function Heading({ kind, name, health, children }: HeadingProps) {
  const { select } = useControls();
  return (
    <header class="heading">
      <span class="caption">{kind}</span>
      {kind !== "model" && (
        <IconButton icon="close" label="Back to the model" onClick={() => select("")} />
      )}
      <div class="heading-name">
        <h2>{name}</h2>
        {children}
      </div>
      {health && (
        <p class="heading-status" title={health.message}>
          <StatusWord health={health} /> <span>{withoutOwnEndpoint(health.message)}</span>
        </p>
      )}
    </header>
  );
}

export function Section(props: {
  title: string;
  aside?: ComponentChildren;
  children: ComponentChildren;
}) {
  return (
    <section class="section" aria-label={props.title}>
      <header>
        <h3 class="caption">{props.title}</h3>
        {props.aside}
      </header>
      {props.children}
    </section>
  );
}

/** Those without a value are left out. */
export function Facts({ facts }: { facts: Record<string, ComponentChildren> }) {
  const known = Object.entries(facts).filter(([, value]) => Boolean(value));
  return (
    <dl class="facts">
      {known.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

export function EntityLink({ name }: { name: string }) {
  const { select } = useControls();
  return (
    <button class="link" onClick={() => select(name)}>
      {name}
    </button>
  );
}

export function HooksLink({ entity }: { entity: string }) {
  const { showHooks } = useControls();
  return (
    <button class="link" onClick={() => showHooks(entity)}>
      Show its hooks
    </button>
  );
}

export function EntityRow({ name, health }: { name: string; health: Health }) {
  const { select } = useControls();
  return (
    <button class="entity-row" onClick={() => select(name)}>
      <span class="name clipped">{name}</span>
      <StatusLine health={health} />
    </button>
  );
}

/** The first few units, and a way to the list that `filter` gives. */
export function UnitRows({ units, filter }: { units: readonly Unit[]; filter: string }) {
  const { showUnits } = useControls();
  if (units.length === 0) return <p class="quiet">It has no units.</p>;
  return (
    <div>
      {units.slice(0, mostUnitsNamed).map((unit) => (
        <EntityRow key={unit.name} name={unit.name} health={unitHealth(unit)} />
      ))}
      {units.length > mostUnitsNamed && (
        <button class="link more" onClick={() => showUnits(filter)}>
          List all {numeral(units.length)}
        </button>
      )}
    </div>
  );
}
