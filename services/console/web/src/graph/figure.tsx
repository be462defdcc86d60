import "./figure.css";

import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { leastScale, placeWithin, type Box, type Drawing, type Shape } from "./layout";

interface Props {
  label: string;
  shape: Shape;
  /** The width that it should keep within. */
  room: number;
  children: (drawing: Drawing) => ComponentChildren;
}

export function Figure({ label, shape, room, children }: Props) {
  // A live run gives an equal shape with every event, and placing one is slow.
  const text = JSON.stringify(shape);
  const drawing = useMemo(() => placeWithin(JSON.parse(text) as Shape, room), [text, room]);
  const scale = Math.max(leastScale, Math.min(1, room / drawing.width));
  return (
    <div class="figure">
      <svg
        role="group"
        aria-label={label}
        viewBox={`0 0 ${drawing.width} ${drawing.height}`}
        width={Math.floor(drawing.width * scale)}
        height={Math.floor(drawing.height * scale)}
      >
        {children(drawing)}
      </svg>
    </div>
  );
}

export function Frame({ box: { x, y, width, height }, radius }: { box: Box; radius: number }) {
  return <rect x={x - width / 2} y={y - height / 2} width={width} height={height} rx={radius} />;
}

/** A box with a name, and perhaps a smaller line below that. */
export function Node(props: { box: Box; name: string; note: string; isRound?: boolean }) {
  const { box, name, note, isRound } = props;
  return (
    <>
      <Frame box={box} radius={isRound ? box.height / 2 : 9} />
      <text class="name" x={box.x} y={box.y - (note ? 8 : 0)}>
        {name}
      </text>
      <text class="note" x={box.x} y={box.y + 9}>
        {note}
      </text>
    </>
  );
}

export function Arrow({ path, head }: { path: string; head: string }) {
  return (
    <>
      <path class="line" d={path} />
      <path class="head" d={head} />
    </>
  );
}
