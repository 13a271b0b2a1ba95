import { useEffect, useState } from "preact/hooks";
import { Failure } from "../api/failure";
import type { Call } from "../api/wire";
import { useControls } from "../frame/controls";

/**
 * Asks the controller, and again whenever `inputs` change or the connection is back. The last
 * answer stays until the next is there.
 */
export function useAnswer<Answer>(ask: (call: Call) => Promise<Answer>, inputs: unknown[]) {
  const { call, isLive } = useControls();
  const [state, setState] = useState<{ answer?: Answer; failure?: Failure }>({});
  useEffect(() => {
    if (!isLive) return undefined;
    let isWanted = true;
    ask(call).then(
      (answer) => {
        if (isWanted) setState({ answer });
      },
      (thrown: unknown) => {
        const failure = Failure.from(thrown);
        if (isWanted && failure.kind !== "disconnected") setState({ failure });
      },
    );
    return () => {
      isWanted = false;
    };
  }, [isLive, ...inputs]);
  return state;
}
