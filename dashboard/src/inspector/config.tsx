import { useState } from "preact/hooks";
import type { Application } from "../api/wire";
import { counted, filtered } from "../model/format";
import { type Draft, valueOf } from "../model/options";
import { Empty } from "../parts/empty";
import { FilterField } from "../parts/filter_field";
import { FailureNote } from "../parts/text";
import { useAction } from "../parts/use_action";
import { useAnswer } from "../parts/use_answer";
import { OptionField } from "./option_field";

/** It keeps what was typed while it is not shown. All of that is applied as one change. */
export function Config({ application, isShown }: { application: Application; isShown: boolean }) {
  const { name, charm_id, config } = application;
  const action = useAction();
  const [filter, setFilter] = useState("");
  const [drafts, setDrafts] = useState<ReadonlyMap<string, Draft>>(new Map());
  const { answer, failure } = useAnswer(
    (call) => call("Client.Config", name),
    [charm_id, JSON.stringify(config)],
  );
  if (!isShown) return null;

  const options = Object.entries(answer ?? {});
  const shown = filtered(options, filter, ([key, { description, is_set }]) => {
    return `${key} ${description} ${is_set ? "is:set" : ""}`;
  });
  const edited = options.filter(([key]) => drafts.has(key));

  function edit(key: string, draft: Draft | undefined) {
    const next = new Map(drafts);
    if (draft === undefined) next.delete(key);
    else next.set(key, draft);
    setDrafts(next);
  }

  function discard() {
    setDrafts(new Map());
    action.dismiss();
  }

  function apply(event: Event) {
    event.preventDefault();
    if (edited.length === 0) return;
    action.run(async (call) => {
      const values = edited.map(
        ([key, setting]) => [key, valueOf(key, setting, drafts.get(key) ?? null)] as const,
      );
      await call("Client.UpdateApplication", {
        application: name,
        config: Object.fromEntries(values),
      });
      // What was typed meanwhile has yet to be applied.
      setDrafts((now) => new Map([...now].filter(([key, draft]) => drafts.get(key) !== draft)));
      return `Changed ${counted(edited.length, "option")} of ${name}.`;
    });
  }

  return (
    <div class="config" role="tabpanel" aria-label="Config">
      {options.length > 0 && (
        <FilterField
          label={`Filter ${counted(options.length, "option")}`}
          value={filter}
          onChange={setFilter}
        />
      )}
      <form onSubmit={apply}>
        <div class="options">
          <FailureNote failure={failure} />
          {answer && options.length === 0 && (
            <Empty icon="note" title="No options">
              {name} has nothing to configure.
            </Empty>
          )}
          {options.length > 0 && shown.length === 0 && <p class="quiet">No option matches.</p>}
          {shown.map(([key, setting]) => (
            <OptionField
              key={key}
              name={key}
              setting={setting}
              draft={drafts.get(key)}
              onEdit={(draft) => edit(key, draft)}
            />
          ))}
        </div>
        {edited.length > 0 && (
          <footer>
            <FailureNote failure={action.failure} />
            <div class="controls">
              <span class="grows quiet clipped">{edited.map(([key]) => key).join(", ")}</span>
              <button type="button" class="button" onClick={discard}>
                Discard
              </button>
              <button class="button primary" {...action.button}>
                Apply {counted(edited.length, "change")}
              </button>
            </div>
          </footer>
        )}
      </form>
    </div>
  );
}
