// A workflow's states and routes as a graph, and which of them a run has taken.

import { Outcome } from "@schemas/common";
import type { Event } from "@schemas/events";
import type { DescribeResponse, DescribeResponse_State as State } from "@schemas/history_api";
import { word } from "../text/format";
import { ends } from "../text/tones";

export interface Move {
  sequence: number;
  /** Empty on the way into the first state. */
  from: string;
  event: string;
  to: string;
}

export interface Way {
  event: string;
  /** The events of the log at which it was taken. */
  taken: number[];
}

export interface Machine {
  /** A state with children is a `group`; its own routes start from an `any` inside it. */
  nodes: { id: string; kind: "state" | "end" | "group" | "any"; group: string; loops: Way[] }[];
  edges: { id: string; from: string; to: string; ways: Way[] }[];
  /** How many states are not drawn. */
  leftOut: number;
}

const mostDrawn = 60;

export function movesOf(events: Event[]): Move[] {
  const moves: Move[] = [];
  for (const { type, sequence } of events) {
    const add = (from: string, event: string, to: string) =>
      moves.push({ sequence: Number(sequence), from, event, to });
    const here = moves.at(-1)?.to ?? "";
    if (type.case === "transitioned") add(type.value.from, type.value.event, type.value.to);
    // A limit or a cancellation ends a run with no transition.
    if (type.case === "runEnded") {
      const end = word(Outcome, type.value.outcome);
      if (end !== here) add(here, "", end);
    }
  }
  return moves;
}

export function machineOf(flow: DescribeResponse, moves: Move[]): Machine {
  const states = new Map(flow.states.map((state) => [state.name, state]));
  const lineOf = (name: string): State[] => {
    const state = states.get(name);
    return state ? [state, ...lineOf(state.parent)] : [];
  };
  const leafOf = (name: string): string => {
    const initial = states.get(name)?.initial;
    return initial ? leafOf(initial) : name;
  };
  const startOf = (state: State) => (state.initial ? `any:${state.name}` : state.name);

  // Of a machine that is too large to read, the part through which the run came last.
  const isLarge = states.size > mostDrawn;
  const leaves = isLarge ? moves.map((move) => move.to).reverse() : [...states.keys()];
  const drawn = new Set([...new Set(leaves)].slice(0, mostDrawn).flatMap(lineOf));

  const nodes = new Map<string, Machine["nodes"][number]>();
  const edges = new Map<string, Machine["edges"][number]>();
  const addNode = (id: string, kind: "state" | "end" | "group" | "any", group = "") => {
    if (!nodes.has(id)) nodes.set(id, { id, kind, group, loops: [] });
  };
  const wayOf = (from: string, event: string, to: string): Way | undefined => {
    if (!nodes.has(from)) return undefined;
    if (ends.includes(to)) addNode(to, "end");
    let ways = nodes.get(from)?.loops ?? [];
    if (to !== from && to !== "back") {
      if (!nodes.has(to)) return undefined;
      const id = `${from} → ${to}`;
      ways = edges.get(id)?.ways ?? [];
      edges.set(id, { id, from, to, ways });
    } else {
      event = `${to === "back" ? "↩" : "↻"} ${event}`;
    }
    if (!ways.some((way) => way.event === event)) ways.push({ event, taken: [] });
    return ways.find((way) => way.event === event);
  };

  // The layout begins with the first node, and so reads from the first state on.
  const first = leafOf(flow.initial);
  const ordered = flow.states
    .filter((state) => drawn.has(state))
    .sort((one, other) => Number(other.name === first) - Number(one.name === first));
  for (const state of ordered) addNode(state.name, state.initial ? "group" : "state", state.parent);
  for (const state of ordered) {
    if (state.initial && state.routes.length > 0) addNode(startOf(state), "any", state.name);
    for (const { event, to } of state.routes) wayOf(startOf(state), event, leafOf(to));
  }
  for (const { from, event, to, sequence } of moves) {
    const owner = lineOf(from).find(({ routes }) =>
      routes.some((route) => route.event === event && leafOf(route.to) === to),
    );
    wayOf(owner ? startOf(owner) : from, event, to)?.taken.push(sequence);
  }
  return {
    nodes: [...nodes.values()],
    edges: [...edges.values()],
    leftOut: states.size - drawn.size,
  };
}
