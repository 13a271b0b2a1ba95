import { useRef, useState } from "preact/hooks";
import type { Application } from "../api/wire";
import { counted } from "../model/format";
import { FailureNote } from "../parts/text";
import { useAction } from "../parts/use_action";

export function RemoveUnit({ application, unit }: { application: Application; unit: string }) {
  const action = useAction();
  const dialog = useRef<HTMLDialogElement>(null);
  // `unit` may become another while the question is open.
  const [doomed, setDoomed] = useState(unit);

  function ask() {
    setDoomed(unit);
    action.dismiss();
    dialog.current?.showModal();
  }

  const remove = () =>
    action.run(async (call) => {
      await call("Client.RemoveUnit", { name: doomed });
      dialog.current?.close();
      return `Removing ${doomed}.`;
    });

  return (
    <>
      <button class="button" {...action.button} onClick={ask}>
        Remove {unit}…
      </button>
      <dialog ref={dialog} aria-label={`Remove ${doomed}?`}>
        <h2>Remove {doomed}?</h2>
        <p class="quiet">
          It runs its last hooks and leaves its relations. Its machine goes too, unless another unit
          or storage is on it. This cannot be undone.
        </p>
        {application.min_units > 0 && (
          <p class="quiet">
            A new unit is added if {application.name} falls below its minimum of{" "}
            {counted(application.min_units, "unit")}.
          </p>
        )}
        <FailureNote failure={action.failure} />
        <div class="controls">
          <button class="button" onClick={() => dialog.current?.close()}>
            Cancel
          </button>
          <button class="button danger" {...action.button} onClick={remove}>
            Remove
          </button>
        </div>
      </dialog>
    </>
  );
}
