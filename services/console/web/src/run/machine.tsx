import { Outcome } from "@schemas/common";
import type { Event } from "@schemas/events";
import type { DescribeResponse } from "@schemas/history_api";
import { useMemo } from "preact/hooks";
import { Arrow, Figure, Frame, Node } from "../graph/figure";
import { widthOf, type Box, type Drawing, type Shape } from "../graph/layout";
import { Card } from "../parts/page";
import { useWidth } from "../state/width";
import { counted, valueOf } from "../text/format";
import { outcomeStatus } from "../text/tones";
import { machineOf, movesOf, type Machine, type Move, type Way } from "./machine-model";

const lineHeight = 15;

function timesTaken(way: Way, at: number): number {
  return way.taken.filter((sequence) => sequence <= at).length;
}

function caption(way: Way, at: number): string {
  const times = timesTaken(way, at);
  return times > 1 ? `${way.event} ×${times}` : way.event;
}

function noteOf({ id, kind, loops }: Machine["nodes"][number], moves: Move[], at: number): string {
  const visits = moves.filter((move) => move.to === id && move.sequence <= at).length;
  const parts = loops.map((way) => way.event);
  return [...(kind === "state" && visits > 1 ? [`${visits} visits`] : []), ...parts].join(" · ");
}

function nameOf({ id, kind }: Machine["nodes"][number]): string {
  return kind === "any" ? "any of these" : id;
}

/** Sized for the whole history, so that nothing moves while that is replayed. */
function shapeOf({ nodes, edges }: Machine, moves: Move[]): Shape {
  return {
    nodes: nodes.map((node) => ({
      id: node.id,
      group: node.group,
      width:
        26 +
        Math.max(56, widthOf([nameOf(node)], 13), widthOf([noteOf(node, moves, Infinity)], 11)),
      height: node.kind === "state" || node.loops.length > 0 ? 46 : 32,
    })),
    edges: edges.map(({ id, from, to, ways }) => {
      const captions = ways.map((way) => caption(way, Infinity));
      return { id, from, to, width: widthOf(captions, 11.5), height: ways.length * lineHeight };
    }),
  };
}

interface Props {
  flow: DescribeResponse;
  events: Event[];
  /** The path is drawn up to this event. */
  at: number;
}

export function MachineCard({ flow, events, at }: Props) {
  const [ref, room] = useWidth();
  const moves = useMemo(() => movesOf(events), [events]);
  const machine = useMemo(() => machineOf(flow, moves), [flow, moves]);
  const shape = useMemo(() => shapeOf(machine, moves), [machine, moves]);
  const leftOut = machine.leftOut > 0 && (
    <span class="soft">{counted(machine.leftOut, "state")} off its latest path left out</span>
  );
  return (
    <Card title="State machine" beside={leftOut}>
      <div ref={ref}>
        {room > 0 && shape.nodes.length > 0 && (
          <Figure label="States" shape={shape} room={room}>
            {(drawing) => <Parts machine={machine} drawing={drawing} moves={moves} at={at} />}
          </Figure>
        )}
      </div>
    </Card>
  );
}

function Parts(props: { machine: Machine; drawing: Drawing; moves: Move[]; at: number }) {
  const { machine, drawing, moves, at } = props;
  const path = moves.filter((move) => move.sequence <= at).map((move) => move.to);
  const nodes = machine.nodes.flatMap((node) => {
    const box = drawing.boxes.get(node.id);
    return box ? [{ ...node, box }] : [];
  });
  const edges = machine.edges.flatMap((edge) => {
    const arrow = drawing.arrows.get(edge.id);
    return arrow ? [{ ...edge, ...arrow }] : [];
  });
  return (
    <>
      {nodes.map(({ id, kind, box }) => kind === "group" && <Group name={id} box={box} />)}
      {edges.map(({ id, ways, path, head }) => {
        const isTaken = ways.some((way) => timesTaken(way, at) > 0);
        return (
          <g class={`edge ${isTaken ? "taken" : ""}`} aria-label={id}>
            <Arrow path={path} head={head} />
          </g>
        );
      })}
      {edges.map(({ ways, label }) => (
        <Label ways={ways} at={at} {...label} />
      ))}
      {nodes
        .filter((node) => node.kind !== "group")
        .map((node) => {
          const { id, kind, box } = node;
          const { tone } = kind === "end" ? outcomeStatus(valueOf(Outcome, id)) : { tone: "busy" };
          return (
            <g
              class={`node ${tone} ${path.includes(id) ? "reached" : ""}`}
              aria-current={path.at(-1) === id && "step"}
            >
              <Node
                box={box}
                name={nameOf(node)}
                note={noteOf(node, moves, at)}
                isRound={kind !== "state"}
              />
            </g>
          );
        })}
    </>
  );
}

function Group({ name, box }: { name: string; box: Box }) {
  return (
    <g class="group">
      <Frame box={box} radius={12} />
      <text x={box.x - box.width / 2 + 10} y={box.y - box.height / 2 + 10}>
        {name}
      </text>
    </g>
  );
}

function Label({ ways, at, x, y }: { ways: Way[]; at: number; x: number; y: number }) {
  const captions = ways.map((way) => caption(way, at));
  const box = { x, y, width: widthOf(captions, 11.5) + 6, height: ways.length * lineHeight };
  if (!captions.some(Boolean)) return null;
  return (
    <g class="label">
      <Frame box={box} radius={4} />
      {ways.map((way, index) => (
        <text
          class={timesTaken(way, at) > 0 ? "taken" : ""}
          x={x}
          y={y + (index - (ways.length - 1) / 2) * lineHeight}
        >
          {captions[index]}
        </text>
      ))}
    </g>
  );
}
