import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Call } from "../api/wire";

/** What any part of the page may do. */
export interface Controls {
  call: Call;
  isLive: boolean;
  /** Inspects an application, a unit or a machine; "" is the model. */
  select: (entity: string) => void;
  showUnits: (filter: string) => void;
  /** Of an application or a unit; "" is the model. */
  showHooks: (entity: string) => void;
  announce: (text: string) => void;
}

export const ControlsContext = createContext<Controls | null>(null);

export function useControls(): Controls {
  const controls = useContext(ControlsContext);
  if (!controls) throw new Error("useControls is for what is inside the console");
  return controls;
}
