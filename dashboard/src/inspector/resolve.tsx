import type { Unit } from "../api/wire";
import { counted } from "../model/format";
import { StatusMark } from "../parts/status";
import { FailureNote } from "../parts/text";
import { useAction } from "../parts/use_action";

/** Offers to retry or skip the failed hooks of those of these units that are in error. */
export function Resolve({ units }: { units: readonly Unit[] }) {
  const action = useAction();
  const failed = units.filter((unit) => unit.workload.current === "error");
  if (!failed[0]) return null;
  const isOne = failed.length === 1;
  const who = isOne ? failed[0].name : counted(failed.length, "unit");

  // Only the units that the user was shown, and not any that have failed since.
  const resolve = (retry: boolean) =>
    action.run(async (call) => {
      await Promise.all(failed.map(({ name }) => call("Client.Resolve", { unit: name, retry })));
      return `${who} will ${retry ? "retry" : "skip"} the failed hook.`;
    });

  return (
    <section class="section" aria-label="Resolve">
      <div class="callout" data-tone="error">
        <StatusMark tone="error" />
        <div>
          <p>
            <strong>
              {who} {isOne ? "is" : "are"} in error.
            </strong>{" "}
            Retry the hook once the cause is mended, or skip it and go on as if it had succeeded.
          </p>
          <div class="controls">
            <button class="button primary" {...action.button} onClick={() => resolve(true)}>
              Retry
            </button>
            <button class="button" {...action.button} onClick={() => resolve(false)}>
              Skip
            </button>
          </div>
        </div>
      </div>
      <FailureNote failure={action.failure} />
    </section>
  );
}
