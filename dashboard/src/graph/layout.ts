import { Graph, layout } from "@dagrejs/dagre";

export interface Point {
  x: number;
  y: number;
}

export interface Size {
  width: number;
  height: number;
}

/** All that a layout depends on. */
export interface Shape {
  nodes: string[];
  edges: { id: number; from: string; to: string; label: string }[];
}

export interface Layout extends Size {
  /** The centre of each. */
  nodes: Map<string, Point>;
  edges: Map<number, { path: string; label: Point }>;
}

export const nodeSize: Size = { width: 216, height: 108 };

const gap = 36;
const letterWidth = 5.8;
const longestLabel = 40;

export function labelWidth(label: string): number {
  return Math.min(label.length, longestLabel) * letterWidth + 12;
}

/** Related applications run from left to right. The others fill rows below them. */
export function layOut({ nodes, edges }: Shape): Layout {
  const related = new Set(edges.flatMap(({ from, to }) => [from, to]));
  const result = layOutRelated([...related].sort(), edges);
  const loners = nodes.filter((name) => !related.has(name));

  const cell = { width: nodeSize.width + gap, height: nodeSize.height + gap };
  const columnsThatFit = Math.floor((result.width + gap) / cell.width);
  const columns = Math.max(3, columnsThatFit, Math.ceil(Math.sqrt(loners.length)));
  const top = related.size > 0 ? result.height + gap : 0;
  loners.forEach((name, index) => {
    const x = (index % columns) * cell.width + nodeSize.width / 2;
    const y = top + Math.floor(index / columns) * cell.height + nodeSize.height / 2;
    result.nodes.set(name, { x, y });
    result.width = Math.max(result.width, x + nodeSize.width / 2);
    result.height = y + nodeSize.height / 2;
  });
  return result;
}

function layOutRelated(nodes: string[], edges: Shape["edges"]): Layout {
  const result: Layout = { width: 0, height: 0, nodes: new Map(), edges: new Map() };
  if (nodes.length === 0) return result;

  const graph = new Graph({ multigraph: true });
  graph.setGraph({ rankdir: "LR", nodesep: gap, ranksep: 100, edgesep: 16 });
  // The library keeps names as keys of plain objects, and "constructor" is a valid application.
  const keyOf = (name: string) => `node ${name}`;
  for (const name of nodes) graph.setNode(keyOf(name), { ...nodeSize });
  for (const { id, from, to, label } of edges) {
    const room = { width: labelWidth(label), height: 22, labelpos: "c" };
    graph.setEdge(keyOf(from), keyOf(to), room, String(id));
  }
  layout(graph);

  const centreOf = (name: string) => graph.node(keyOf(name)) as Point;
  for (const name of nodes) result.nodes.set(name, centreOf(name));
  for (const { id, from, to, label } of edges) {
    const edge = graph.edge(keyOf(from), keyOf(to), String(id)) as Point & { points: Point[] };
    // The line is level from one end of its label to the other.
    const half = (Math.sign(centreOf(to).x - centreOf(from).x) * labelWidth(label)) / 2;
    const bends = edge.points.slice(1, -1).flatMap(({ x, y }) => {
      return Math.abs(x - edge.x) < 1
        ? [x - half, x + half].map((end) => ({ x: end, y }))
        : { x, y };
    });
    const path = pathThrough(centreOf(from), bends, centreOf(to));
    result.edges.set(id, { path, label: edge });
  }
  const { width, height } = graph.graph() as Size;
  return { ...result, width, height };
}

/** Where an edge that heads for `next` meets the node's side. Edges fan out a little. */
function portOf(centre: Point, next: Point): Point {
  const reach = nodeSize.height / 2.6;
  return {
    x: centre.x + (Math.sign(next.x - centre.x) * nodeSize.width) / 2,
    y: centre.y + Math.max(-reach, Math.min(reach, (next.y - centre.y) / 3)),
  };
}

/** A curve that is level at each of its points, and for its last stretch, which has the arrow. */
function pathThrough(from: Point, bends: Point[], to: Point): string {
  const end = portOf(to, bends.at(-1) ?? from);
  const beforeArrow = { x: end.x + Math.sign(end.x - to.x) * 8, y: end.y };
  let last = portOf(from, bends[0] ?? to);
  let path = `M${last.x},${last.y}`;
  for (const point of [...bends, beforeArrow]) {
    const middle = (last.x + point.x) / 2;
    path += `C${middle},${last.y} ${middle},${point.y} ${point.x},${point.y}`;
    last = point;
  }
  return `${path}L${end.x},${end.y}`;
}
