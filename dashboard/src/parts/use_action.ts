import { useState } from "preact/hooks";
import { Failure } from "../api/failure";
import type { Call } from "../api/wire";
import { useControls } from "../frame/controls";

/** Runs one change at a time. It announces what the change returns, or keeps its failure. */
export function useAction() {
  const { call, announce, isLive } = useControls();
  const [isBusy, setBusy] = useState(false);
  const [failure, setFailure] = useState<Failure | null>(null);

  function run(change: (call: Call) => Promise<string>): void {
    if (isBusy) return;
    setBusy(true);
    setFailure(null);
    change(call)
      .then(announce, (thrown: unknown) => setFailure(Failure.from(thrown)))
      .finally(() => setBusy(false));
  }

  // A button that is really disabled would lose the keyboard's focus at each press.
  const button = { disabled: !isLive, "aria-disabled": isBusy };
  return { run, failure, button, dismiss: () => setFailure(null) };
}
