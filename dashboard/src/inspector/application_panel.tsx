import { useState } from "preact/hooks";
import type { Application } from "../api/wire";
import { counted } from "../model/format";
import { applicationHealth } from "../model/health";
import { linksOf } from "../model/links";
import type { Snapshot } from "../model/mirror";
import { withoutOwnEndpoint } from "../model/names";
import { ApplicationBadges } from "../parts/badges";
import { Tabs } from "../parts/tabs";
import { Tally } from "../parts/tally";
import { Config } from "./config";
import { Exposure } from "./exposure";
import { EntityLink, Facts, Heading, HooksLink, Section, UnitRows, mostUnitsNamed } from "./pieces";
import { Resolve } from "./resolve";
import { Scale } from "./scale";
import { Why } from "./why";

interface Props {
  snapshot: Snapshot;
  application: Application;
}

export function ApplicationPanel({ snapshot, application }: Props) {
  const { name, min_units, batch } = application;
  const units = snapshot.unitsOf(name);
  const [tab, setTab] = useState<"Overview" | "Config">("Overview");
  return (
    <>
      <Heading kind="application" name={name} health={applicationHealth(application, units)}>
        <ApplicationBadges application={application} />
      </Heading>
      <div class="bar">
        <Tabs tabs={[{ name: "Overview" }, { name: "Config" }]} current={tab} onChoose={setTab} />
        <HooksLink entity={name} />
      </div>
      {tab === "Overview" && (
        <div class="panel-body" role="tabpanel" aria-label="Overview">
          {/* The buttons come first, where nothing that comes and goes can move them. */}
          {!application.subordinate && <Scale application={application} units={units} />}
          <Exposure application={application} units={units} />
          <Resolve units={units} />
          <Why entity={name} snapshot={snapshot} />
          <Section title="Units">
            {units.length > mostUnitsNamed && <Tally units={units} prefix={`unit:${name}/`} />}
            <UnitRows units={units} filter={`unit:${name}/`} />
          </Section>
          <Relations snapshot={snapshot} application={application} />
          <Section title="About">
            <Facts
              facts={{
                [application.is_role ? "Role" : "Charm"]: application.charm_name,
                Message: withoutOwnEndpoint(application.status.message),
                Version: application.version,
                Minimum: min_units > 0 && counted(min_units, "unit"),
                Changes: batch > 0 && `${counted(batch, "unit")} at a time`,
                Protected: application.is_protected && "yes",
              }}
            />
          </Section>
        </div>
      )}
      <Config application={application} isShown={tab === "Config"} />
    </>
  );
}

function Relations({ snapshot, application }: Props) {
  const facing = linksOf(snapshot.relations).flatMap(({ relation, requirer, provider }) => {
    const { id } = relation;
    if (requirer.application === application.name) return { id, own: requirer, other: provider };
    return provider.application === application.name ? { id, own: provider, other: requirer } : [];
  });
  if (facing.length === 0) return null;
  return (
    <Section title="Relations">
      <dl class="facts">
        {facing.map(({ id, own, other }) => (
          <div key={id}>
            <dt>{own.endpoint.name}</dt>
            <dd>
              {own.endpoint.role === "provider" ? "to " : "from "}
              <EntityLink name={other.application} />:{other.endpoint.name}{" "}
              <span class="badge">{own.endpoint.interface}</span>
            </dd>
          </div>
        ))}
      </dl>
    </Section>
  );
}
