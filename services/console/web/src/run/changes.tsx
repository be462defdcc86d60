import type { Run } from "@schemas/api";
import type { Event } from "@schemas/events";
import { Diff } from "../diff/diff";
import { adjust } from "../state/route";

interface Edit {
  sequence: number;
  name: string;
  from: string;
  to: string;
}

function editsOf(base: string, events: Event[]): Edit[] {
  const edits: Edit[] = [];
  for (const { type, sequence } of events) {
    if (type.case !== "subjectChanged") continue;
    edits.push({
      sequence: Number(sequence),
      name: `Edit ${edits.length + 1}, ${type.value.task ? `by ${type.value.task}` : "a restore"}`,
      from: edits.at(-1)?.to ?? base,
      to: type.value.subject?.digest ?? "",
    });
  }
  return edits;
}

/** All that the run has changed, or one of its edits. */
export function Changes(props: { run: Run; events: Event[]; query: URLSearchParams }) {
  const { run, events, query } = props;
  const edits = editsOf(run.base, events);
  const edit = edits.find(({ sequence }) => String(sequence) === query.get("edit"));
  const choice = edits.length > 1 && (
    <select
      class="far"
      aria-label="Edit"
      value={edit?.sequence ?? 0}
      onChange={({ currentTarget }) => adjust({ edit: Number(currentTarget.value) })}
    >
      <option value={0}>All since the base</option>
      {edits.map(({ sequence, name }) => (
        <option value={sequence}>{name}</option>
      ))}
    </select>
  );
  return (
    <Diff
      from={edit?.from ?? run.base}
      to={edit?.to ?? run.subject}
      isErased={run.erased}
      beside={choice}
    />
  );
}
