import { useState } from "preact/hooks";
import type { HookRun } from "../api/wire";
import { dateAndTime, duration, filtered, timeOfDay } from "../model/format";
import { isRunning } from "../model/health";
import {
  endingOfRun,
  keyOfRun,
  mergedRuns,
  outcomeOf,
  titleOfRun,
  toneOfEnding,
} from "../model/hook_runs";
import type { Snapshot } from "../model/mirror";
import { applicationOf } from "../model/names";
import { Empty } from "../parts/empty";
import { StatusMark } from "../parts/status";
import { FailureNote, Prose } from "../parts/text";
import { useAnswer } from "../parts/use_answer";
import { HookDetail } from "./hook_detail";
import { RunningNow } from "./running_now";
import { Cell, Table } from "./table";
import { WindowedList } from "./windowed_list";

const mostHooksFetched = 200;

function textOf(run: HookRun): string {
  const tasks = run.tasks.map((task) => task.name).join(" ");
  const ending = endingOfRun(run);
  return `${run.unit} ${titleOfRun(run)} ${run.remote} ${ending} ${outcomeOf(run)} ${tasks}`;
}

export function Timeline(props: { snapshot: Snapshot; filter: string; scope: string }) {
  const { snapshot, filter, scope } = props;
  const [opened, open] = useState<HookRun | null>(null);
  const isInScope = (unit: string) => ["", unit, applicationOf(unit)].includes(scope);

  // In a large model, the stream's newest hooks may hold none of this one's.
  const history = useAnswer(
    async (call) =>
      scope ? call("Client.History", { last: mostHooksFetched, include: [scope] }) : [],
    [scope],
  );
  const streamed = scope ? snapshot.hooks.filter((run) => isInScope(run.unit)) : snapshot.hooks;
  const all = scope ? mergedRuns(history.answer ?? [], streamed) : streamed;
  const runs = filtered(all, filter, textOf);
  const running = [...snapshot.units.values()].filter(
    (unit) => isRunning(unit) && isInScope(unit.name),
  );

  return (
    <div class={opened ? "timeline opened" : "timeline"}>
      <div class="timeline-runs">
        <RunningNow units={running} />
        <FailureNote failure={history.failure} />
        <Table
          kind="hooks"
          headings={["Started", "Unit", "Hook", "Outcome", "Because of", "Took"]}
          shown={runs.length}
          total={all.length}
          whenEmpty={
            <Empty icon="clock" title="No hook has ended yet">
              Each run appears here, with its tasks, its output and what led to it.
            </Empty>
          }
        >
          <WindowedList
            key={filter}
            label="Hooks"
            items={runs}
            keyOf={keyOfRun}
            selected={opened ? keyOfRun(opened) : ""}
            onSelect={open}
          >
            {(run) => <HookCells run={run} />}
          </WindowedList>
        </Table>
      </div>
      {opened && <HookDetail key={keyOfRun(opened)} run={opened} onClose={() => open(null)} />}
    </div>
  );
}

function HookCells({ run }: { run: HookRun }) {
  const ending = endingOfRun(run);
  return (
    <>
      <time class="quiet" title={dateAndTime(run.started)}>
        {timeOfDay(run.started)}
      </time>
      <Cell text={run.unit} look="name" />
      <span class="beside">
        <StatusMark tone={toneOfEnding[ending]} label={ending} />
        <span class="clipped">
          {titleOfRun(run)}
          {run.remote && <span class="quiet"> for {run.remote}</span>}
        </span>
      </span>
      <Cell text={outcomeOf(run)} look={ending === "failed" ? "failed" : "quiet"} />
      <span class="clipped quiet">
        <Prose text={run.causes.at(-1) ?? ""} />
      </span>
      <Cell text={duration(run.duration_ms)} />
    </>
  );
}
