import { useMemo } from "preact/hooks";
import { type Link, linksOf } from "../model/links";
import type { Snapshot } from "../model/mirror";
import { applicationOf } from "../model/names";
import { Empty } from "../parts/empty";
import { IconButton } from "../parts/icon";
import { ApplicationNode } from "./application_node";
import { type Shape, labelWidth, layOut } from "./layout";
import { useCamera } from "./use_camera";

function labelOf({ requirer, provider }: Link): string {
  const [from, to] = [requirer.endpoint.name, provider.endpoint.name];
  return from === to ? from : `${from} · ${to}`;
}

function sentenceOf({ requirer, provider, relation }: Link): string {
  const sides = [requirer, provider].map((side) => `${side.application}:${side.endpoint.name}`);
  const removal = relation.life === "alive" ? "" : ", being removed";
  return `${sides.join(" requires ")} (${provider.endpoint.interface})${removal}`;
}

export function Graph({ snapshot, selected }: { snapshot: Snapshot; selected: string }) {
  const { applications } = snapshot;
  const links = linksOf(snapshot.relations).filter(({ relation }) =>
    relation.sides.every((side) => applications.has(side.application)),
  );
  const shape: Shape = {
    nodes: [...applications.keys()],
    edges: links.map((link) => ({
      id: link.relation.id,
      from: link.requirer.application,
      to: link.provider.application,
      label: labelOf(link),
    })),
  };
  const layout = useMemo(() => layOut(shape), [JSON.stringify(shape)]);
  const camera = useCamera(layout);

  const chosen = applicationOf(selected);
  const edges = links.flatMap((link) => {
    const place = layout.edges.get(link.relation.id);
    const { id, scope, life, sides } = link.relation;
    const isNear = sides.some((side) => side.application === chosen);
    return place ? [{ id, link, ...place, look: `${scope} ${life} ${isNear ? "near" : ""}` }] : [];
  });

  return (
    <section class="graph" aria-label="Applications and relations">
      <div
        class="graph-frame"
        ref={camera.frame}
        tabIndex={0}
        role="group"
        aria-label="Graph. Arrow keys pan, plus and minus zoom, and 0 fits."
        {...camera.handlers}
      >
        <div class="graph-plane" style={{ transform: camera.transform }}>
          <svg aria-hidden="true">
            <marker
              id="arrow"
              viewBox="0 0 8 8"
              refX="8"
              refY="4"
              markerWidth="6"
              markerHeight="6"
              orient="auto"
            >
              <path d="M0 .5 8 4 0 7.5z" />
            </marker>
            {edges.map(({ id, path, look }) => (
              <path key={id} class={`edge ${look}`} d={path} marker-end="url(#arrow)" />
            ))}
          </svg>
          {edges.map(({ id, link, label, look }) => (
            <span
              key={id}
              class={`edge-label clipped ${look}`}
              style={{ left: label.x, top: label.y, maxWidth: labelWidth(labelOf(link)) + 48 }}
              title={sentenceOf(link)}
            >
              {labelOf(link)}
            </span>
          ))}
          {[...applications.values()].map((application) => (
            <ApplicationNode
              key={application.name}
              application={application}
              units={snapshot.unitsOf(application.name)}
              centre={layout.nodes.get(application.name) ?? { x: 0, y: 0 }}
              isSelected={application.name === chosen}
            />
          ))}
        </div>
      </div>
      {applications.size === 0 ? (
        <Empty icon="graph" title="Nothing is deployed yet">
          Run <code>drover up</code> on a bundle, and watch it appear here.
        </Empty>
      ) : (
        <div class="graph-tools">
          <IconButton icon="plus" label="Zoom in" onClick={camera.zoomIn} />
          <IconButton icon="minus" label="Zoom out" onClick={camera.zoomOut} />
          <IconButton icon="fit" label="Fit the graph" onClick={camera.fit} />
        </div>
      )}
    </section>
  );
}
