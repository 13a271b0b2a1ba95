import { counted } from "../model/format";
import { applicationHealth } from "../model/health";
import type { Snapshot } from "../model/mirror";
import { Icon } from "../parts/icon";
import { Prose } from "../parts/text";
import { EntityRow, Facts, Heading, Section } from "./pieces";
import { Resolve } from "./resolve";
import { Why } from "./why";

const mostNotes = 20;

export function ModelPanel({ snapshot }: { snapshot: Snapshot }) {
  const { model, applications, units, machines } = snapshot;
  return (
    <>
      <Heading kind="model" name={model.name} />
      <div class="panel-body">
        <Resolve units={[...units.values()]} />
        <Why entity="" snapshot={snapshot} />
        {model.notes.length > 0 && <Notes notes={model.notes} />}
        {applications.size > 0 && (
          <Section title="Applications">
            <div>
              {[...applications].map(([name, application]) => (
                <EntityRow
                  key={name}
                  name={name}
                  health={applicationHealth(application, snapshot.unitsOf(name))}
                />
              ))}
            </div>
          </Section>
        )}
        <Section title="About">
          <Facts
            facts={{
              Provider: model.provider,
              Size: `${counted(units.size, "unit")} on ${counted(machines.size, "machine")}`,
            }}
          />
        </Section>
        <a class="licences" href="licenses.txt" target="_blank" rel="noreferrer">
          Licences of this page's libraries
        </a>
      </div>
    </>
  );
}

function Notes({ notes }: { notes: string[] }) {
  return (
    <Section title="Notes">
      {notes.slice(0, mostNotes).map((note) => (
        <div key={note} class="callout" data-tone="unknown">
          <Icon name="note" />
          <p>
            <Prose text={note} />
          </p>
        </div>
      ))}
      {notes.length > mostNotes && (
        <p class="quiet">
          <code>drover status</code> has {counted(notes.length - mostNotes, "more note")}.
        </p>
      )}
    </Section>
  );
}
