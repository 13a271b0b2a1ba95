import type { HookRun, TaskRun } from "../api/wire";
import { useControls } from "../frame/controls";
import { dateAndTime, duration } from "../model/format";
import { endingOf, outcomeOf, titleOfRun, toneOfEnding } from "../model/hook_runs";
import { Icon, IconButton } from "../parts/icon";
import { Output, Prose } from "../parts/text";

export function HookDetail({ run, onClose }: { run: HookRun; onClose: () => void }) {
  const { select } = useControls();
  const facts = [dateAndTime(run.started), duration(run.duration_ms), outcomeOf(run) || "ok"];
  return (
    <section class="hook-detail" aria-label="Hook run">
      <header>
        <div>
          <h2>
            <button class="link" onClick={() => select(run.unit)}>
              {run.unit}
            </button>{" "}
            {titleOfRun(run)}
            {run.remote && <span class="quiet"> for {run.remote}</span>}
          </h2>
          <p class="quiet">{facts.join(" · ")}</p>
        </div>
        <IconButton icon="close" label="Close the hook run" onClick={onClose} />
      </header>

      <h3 class="caption">Because of</h3>
      <ol class="causes">
        {run.causes.map((cause, index) => (
          <li key={index}>
            <Prose text={cause} />
          </li>
        ))}
        {run.causes.length === 0 && (
          <li>a change from before the controller last started, or a forced removal</li>
        )}
      </ol>

      {run.tasks.length > 0 && <h3 class="caption">Tasks</h3>}
      {run.tasks.map((task, index) => (
        <Task key={index} task={task} run={run} />
      ))}

      <h3 class="caption">Output</h3>
      {run.output.trim() ? <Output text={run.output} /> : <p class="quiet">It printed nothing.</p>}
    </section>
  );
}

function Task({ task, run }: { task: TaskRun; run: HookRun }) {
  const ending = endingOf(task, run);
  const role = /^\S+ : /.exec(task.name)?.[0] ?? "";
  const share = (ms: number) => `${(100 * ms) / Math.max(1, run.duration_ms)}%`;
  const span = { left: share(task.started - run.started), width: share(task.duration_ms) };
  return (
    <details class="task" data-tone={toneOfEnding[ending]} open={ending === "failed"}>
      <summary>
        <Icon name="chevron" />
        <span class="beside">
          <span class="clipped" title={task.name}>
            <span class="quiet">{role}</span>
            {task.name.slice(role.length)}
          </span>
          {task.is_handler && <span class="badge">handler</span>}
        </span>
        <span class="status-word">{ending}</span>
        <span class="span">
          <span style={span} />
        </span>
        <span class="quiet">{duration(task.duration_ms)}</span>
      </summary>
      <code class="place">{task.place}</code>
      <Output text={task.output} />
    </details>
  );
}
