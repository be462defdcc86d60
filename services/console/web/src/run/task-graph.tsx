import type { Run, Run_Task as Task } from "@schemas/api";
import { TaskStatus } from "@schemas/common";
import type { Event } from "@schemas/events";
import type { DescribeResponse, DescribeResponse_State as State } from "@schemas/history_api";
import { Arrow, Figure, Node } from "../graph/figure";
import { widthOf, type Shape } from "../graph/layout";
import { Empty } from "../parts/loaded";
import { Card } from "../parts/page";
import { href } from "../state/route";
import { useWidth } from "../state/width";
import { between, counted, figure } from "../text/format";
import { taskStatus } from "../text/tones";

interface Step {
  name: string;
  needs: string[];
}

const mostStates = 24;
const mostSteps = 80;

/** A state's own tasks, those that they have planned, and its agent's decision. */
function stepsOf(state: State, run: Run, plans: Map<string, string[]>): Step[] {
  const steps: Step[] = state.tasks.flatMap(({ name, needs }) => [
    { name, needs },
    ...(plans.get(name) ?? []).map((planned) => ({ name: planned, needs: [name] })),
  ]);
  const decision = `${state.name}:decide`;
  if (!run.tasks.some((task) => task.name === decision)) return steps;
  const last = steps.filter(({ name }) => !steps.some((other) => other.needs.includes(name)));
  return [...steps, { name: decision, needs: last.map(({ name }) => name) }];
}

function plansOf(events: Event[], run: Run): Map<string, string[]> {
  const plans = new Map<string, string[]>();
  for (const { type, sequence } of events) {
    if (type.case !== "planAdopted" || sequence > run.sequence) continue;
    plans.set(type.value.result?.task ?? "", type.value.tasks);
  }
  return plans;
}

function noteOf(task: Task | undefined): string {
  if (!task) return "not begun";
  const { label } = taskStatus(task);
  if (task.fan) return `${label} · ${figure(task.fan.succeeded)} of ${figure(task.fan.count)}`;
  // Between pairings, a task still has the times of the last.
  const isTimed =
    task.status !== TaskStatus.QUEUED && task.startedUs > 0n && task.finishedUs >= task.startedUs;
  return isTimed ? `${label} · ${between(task.startedUs, task.finishedUs)}` : label;
}

interface Props {
  flow: DescribeResponse;
  run: Run;
  events: Event[];
  outputOf: (task: string) => string;
}

export function TaskGraph({ flow, run, events, outputOf }: Props) {
  const [ref, room] = useWidth();
  const plans = plansOf(events, run);
  const all = flow.states
    .map((state) => ({ name: state.name, steps: stepsOf(state, run, plans) }))
    .filter(({ steps }) => steps.length > 0);
  const shown = all.length > mostStates ? all.filter(({ name }) => name === run.state) : all;
  const linkOf = ({ name, child, fan }: Task) => {
    const hasChildren = flow.states.some((s) => s.tasks.some((t) => t.name === name && t.child));
    if (fan && hasChildren) return href(["runs"], { parent: run.id });
    return child ? href(["runs", child]) : outputOf(name);
  };

  return (
    <Card title="Tasks" beside={shown !== all && <span class="soft">Of the current state</span>}>
      <div ref={ref} class="task-graphs">
        {room > 0 &&
          shown.map(({ name, steps }) => (
            <figure key={name}>
              <figcaption class={name === run.state && !run.outcome ? "toned busy" : "soft"}>
                {name}
                {steps.length > mostSteps && `, ${mostSteps} of ${counted(steps.length, "task")}`}
              </figcaption>
              <Steps
                label={`Tasks of ${name}`}
                steps={steps.slice(0, mostSteps)}
                tasks={new Map(run.tasks.map((task) => [task.name, task]))}
                room={room}
                linkOf={linkOf}
              />
            </figure>
          ))}
      </div>
      {all.length === 0 && <Empty title="This workflow has no tasks" />}
    </Card>
  );
}

interface StepsProps {
  label: string;
  steps: Step[];
  tasks: Map<string, Task>;
  room: number;
  linkOf: (task: Task) => string;
}

function Steps({ label, steps, tasks, room, linkOf }: StepsProps) {
  const shape: Shape = {
    nodes: steps.map(({ name }) => ({
      id: name,
      width: 20 + Math.max(122, widthOf([name], 13), widthOf([noteOf(tasks.get(name))], 11)),
      height: 46,
    })),
    edges: steps.flatMap(({ name, needs }) =>
      needs
        .filter((need) => steps.some((step) => step.name === need))
        .map((need) => ({ id: `${need} → ${name}`, from: need, to: name, width: 0, height: 0 })),
    ),
  };
  return (
    <Figure label={label} shape={shape} room={room}>
      {({ boxes, arrows }) => (
        <>
          {[...arrows].map(([id, arrow]) => (
            <g class="edge" aria-label={id}>
              <Arrow {...arrow} />
            </g>
          ))}
          {[...boxes].map(([name, box]) => {
            const task = tasks.get(name);
            const node = <Node box={box} name={name} note={noteOf(task)} />;
            return task ? (
              <a class={`node reached ${taskStatus(task).tone}`} href={linkOf(task)}>
                {node}
              </a>
            ) : (
              <g class="node">{node}</g>
            );
          })}
        </>
      )}
    </Figure>
  );
}
