import { logOut } from "../api/login";
import type { Snapshot } from "../model/mirror";
import { IconButton } from "../parts/icon";
import { Tally } from "../parts/tally";
import { useControls } from "./controls";
import { switchTheme } from "./theme";

export function Header({ snapshot }: { snapshot: Snapshot }) {
  const { select, isLive } = useControls();
  const { model } = snapshot;
  return (
    <header class="header">
      <img src="icon.svg" alt="" width={26} height={26} />
      <span class="brand">drover</span>
      <h1>
        <button class="plain" title="Inspect the model" onClick={() => select("")}>
          {model.name}
        </button>
      </h1>
      {model.is_paused && <span class="badge">paused</span>}
      {model.life !== "alive" && <span class="badge">being destroyed</span>}
      <Tally units={[...snapshot.units.values()]} />
      <span class="contact" data-tone={isLive ? "active" : "blocked"}>
        {isLive ? "Live" : "Reconnecting"}
      </span>
      <IconButton icon="theme" label="Switch between light and dark" onClick={switchTheme} />
      <IconButton icon="leave" label="Log out" onClick={logOut} />
    </header>
  );
}
