import type { Run } from "@schemas/api";
import { api } from "../api/client";
import { Action } from "../parts/action";

/** What can be done to a run as it is now. */
export function RunActions({ run }: { run: Run }) {
  const { id, pinned, paused } = run;
  if (run.outcome) {
    const isMeasured = run.evidence.some((evidence) => evidence.samples?.form.case);
    return isMeasured || pinned ? (
      <Action
        label={pinned ? "Unpin" : "Pin"}
        needs={["approves"]}
        title={pinned ? `Unpin ${id}` : `Pin ${id} as the baseline`}
        explanation="Later runs of a contract and cohort are compared with the run that was pinned last."
        fields={[{ name: "reason", label: "Reason", optional: true }]}
        send={(requestId, { reason }) =>
          api.runs.pin({ requestId, run: id, unpin: pinned, reason })
        }
      />
    ) : null;
  }
  return run.cancelling ? null : (
    <>
      <Action
        label={paused ? "Resume" : "Pause"}
        needs={["operates"]}
        title={`${paused ? "Resume" : "Pause"} ${id}`}
        send={(requestId) => (paused ? api.runs.resume : api.runs.pause)({ requestId, run: id })}
      />
      <Action
        label="Cancel run"
        needs={["operates"]}
        title={`Cancel ${id}`}
        tone="bad"
        explanation="Its tasks are stopped, and it ends for good."
        fields={[{ name: "reason", label: "Reason", optional: true }]}
        send={(requestId, { reason }) => api.runs.cancel({ requestId, run: id, reason })}
      />
    </>
  );
}

export function Signal({ run, event }: { run: Run; event: string }) {
  return (
    <Action
      label={event}
      needs={["operates", "approves"]}
      title={`Send ${event} to ${run.id}`}
      fields={[{ name: "dataJson", label: "Data, as JSON", kind: "text", optional: true }]}
      send={(requestId, { dataJson }) =>
        api.runs.signal({ requestId, run: run.id, event, dataJson, subject: run.subject })
      }
    />
  );
}
