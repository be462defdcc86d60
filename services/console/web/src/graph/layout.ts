// Places boxes and arrows. It knows nothing of states or tasks.

import { Graph, layout } from "@dagrejs/dagre";
import type { EdgeLabel, GraphLabel, NodeLabel, Point } from "@dagrejs/dagre";

export interface Size {
  width: number;
  height: number;
}

/** A rectangle with its centre at `x` and `y`. */
export type Box = Size & Point;

export interface Shape {
  /** A node that others name as their `group` is drawn around them, whatever its own size. */
  nodes: (Size & { id: string; group?: string })[];
  /** An edge's size is that of its label. */
  edges: (Size & { id: string; from: string; to: string })[];
}

export interface Drawing extends Size {
  boxes: Map<string, Box>;
  arrows: Map<string, { path: string; head: string; label: Point }>;
}

export function place({ nodes, edges }: Shape, direction: "LR" | "TB", spacing = 32): Drawing {
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>({ compound: true });
  const hasGroups = nodes.some((node) => node.group);
  graph.setGraph({
    rankdir: direction,
    // Each group's border takes a rank of its own.
    ranksep: hasGroups ? spacing * 0.7 : spacing,
    nodesep: 16,
    edgesep: hasGroups ? 22 : 12,
    marginx: 4,
    marginy: 4,
  });
  // The library keeps names as the keys of plain objects, where `constructor` is taken.
  const key = (id: string) => `#${id}`;
  for (const { id, width, height } of nodes) graph.setNode(key(id), { width, height });
  for (const { id, group } of nodes) if (group) graph.setParent(key(id), key(group));
  for (const { from, to, width, height } of edges) {
    graph.setEdge(key(from), key(to), { width, height, labelpos: "c" });
  }
  layout(graph);

  const { width = 0, height = 0 } = graph.graph();
  const drawing: Drawing = { width, height, boxes: new Map(), arrows: new Map() };
  for (const { id } of nodes) drawing.boxes.set(id, { x: 0, y: 0, ...graph.node(key(id)) });
  for (const { id, from, to } of edges) {
    const { points = [], x = 0, y = 0 } = graph.edge(key(from), key(to));
    drawing.arrows.set(id, { path: curve(points), head: arrowhead(points), label: { x, y } });
  }
  return drawing;
}

/** Lays a graph out across the page if that fits, or else whichever way is narrower. */
export function placeWithin(shape: Shape, room: number): Drawing {
  const hasLabels = shape.edges.some((edge) => edge.width > 0);
  const roomy = place(shape, "LR", hasLabels ? 88 : 44);
  if (roomy.width <= room) return roomy;
  const across = place(shape, "LR");
  if (across.width * leastScale <= room) return across;
  const down = place(shape, "TB", 44);
  return down.width < across.width ? down : across;
}

/** A drawing shrinks this far to fit, and beyond that it scrolls. */
export const leastScale = 0.75;

/** An SVG path that passes through every point, as one of them has the label. */
function curve(points: Point[]): string {
  const steps = points.map((to, index) => {
    const from = points[index - 1];
    if (!from) return `M${to.x} ${to.y}`;
    const reach = Math.hypot(to.x - from.x, to.y - from.y) / 3;
    const handle = (at: Point, start: Point, end: Point) => {
      const angle = Math.atan2(end.y - start.y, end.x - start.x);
      return `${at.x + reach * Math.cos(angle)} ${at.y + reach * Math.sin(angle)}`;
    };
    const [before = from, after = to] = [points[index - 2], points[index + 1]];
    return `C${handle(from, before, to)} ${handle(to, after, from)} ${to.x} ${to.y}`;
  });
  return steps.join("");
}

function arrowhead(points: Point[]): string {
  const [from, tip] = points.slice(-2);
  if (!from || !tip) return "";
  const angle = Math.atan2(from.y - tip.y, from.x - tip.x);
  const barb = (turn: number) =>
    `${tip.x + 8 * Math.cos(angle + turn)} ${tip.y + 8 * Math.sin(angle + turn)}`;
  return `M${tip.x} ${tip.y}L${barb(0.42)}L${barb(-0.42)}z`;
}

const ruler = document.createElement("canvas").getContext("2d");

/** The width of the widest of some lines, in the page's font. */
export function widthOf(lines: string[], pixels: number): number {
  if (!ruler) return 0;
  ruler.font = `600 ${pixels}px ${getComputedStyle(document.body).fontFamily}`;
  return Math.ceil(Math.max(0, ...lines.map((line) => ruler.measureText(line).width)));
}
