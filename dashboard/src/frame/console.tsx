import { useEffect, useMemo, useState } from "preact/hooks";
import type { Call } from "../api/wire";
import { Graph } from "../graph/graph";
import { Inspector } from "../inspector/inspector";
import { type Listing, Lists } from "../lists/lists";
import type { Snapshot } from "../model/mirror";
import { Spinner } from "../parts/status";
import { type Controls, ControlsContext } from "./controls";
import { Header } from "./header";

const announcementMs = 4000;

export function Console(props: { snapshot: Snapshot; call: Call; isLive: boolean }) {
  const { snapshot, call, isLive } = props;
  const [selected, select] = useState("");
  const [listing, setListing] = useState<Listing>({ tab: "Timeline", filter: "", scope: "" });
  const [announcement, setAnnouncement] = useState<{ text: string } | null>(null);

  const controls = useMemo<Controls>(
    () => ({
      call,
      isLive,
      select,
      showUnits: (filter) => setListing({ tab: "Units", filter, scope: "" }),
      showHooks: (scope) => setListing({ tab: "Timeline", filter: "", scope }),
      announce: (text) => setAnnouncement({ text }),
    }),
    [call, isLive],
  );

  useEffect(() => {
    const timer = setTimeout(() => setAnnouncement(null), announcementMs);
    return () => clearTimeout(timer);
  }, [announcement]);

  useEffect(() => {
    document.title = `${snapshot.model.name} · drover`;
    return () => (document.title = "drover");
  }, [snapshot.model.name]);

  return (
    <ControlsContext.Provider value={controls}>
      <div class={isLive ? "console" : "console stale"}>
        <Header snapshot={snapshot} />
        {!isLive && (
          <p class="banner" data-tone="blocked" role="alert">
            <Spinner />
            <strong>The controller does not answer.</strong>
            This is the last that it said. The page keeps trying.
          </p>
        )}
        <main>
          <Graph snapshot={snapshot} selected={selected} />
          <Inspector snapshot={snapshot} selected={selected} />
          <Lists snapshot={snapshot} selected={selected} listing={listing} onChange={setListing} />
        </main>
        <div role="status">{announcement && <p class="toast">{announcement.text}</p>}</div>
      </div>
    </ControlsContext.Provider>
  );
}
