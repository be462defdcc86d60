import "./proof.css";

import type { Run } from "@schemas/api";
import { ClaimResult, type Finding, Owner, type JudgedClaim, type Judgment } from "@schemas/common";
import type { DescribeResponse, DescribeResponse_Claim as Claim } from "@schemas/history_api";
import { api } from "../api/client";
import { isEditor, useMe } from "../api/identity";
import { Action } from "../parts/action";
import { Badge, Mark } from "../parts/badge";
import { Empty } from "../parts/loaded";
import { Callout, Card } from "../parts/page";
import { Digest, Prose } from "../parts/text";
import { sentence, word } from "../text/format";
import { claimStatus, verdictStatus } from "../text/tones";

interface Props {
  title: string;
  flow: DescribeResponse;
  run: Run;
  judgment: Judgment | undefined;
  /** The run is shown as it is now, so a claim can be waived. */
  isPresent: boolean;
}

export function Claims({ title, flow, run, judgment: given, isPresent }: Props) {
  // A verdict on an earlier subject says nothing of this one, and must not look as if it did.
  const judgment = given?.subject === run.subject ? given : undefined;
  const verdict = judgment?.verdict
    ? verdictStatus(judgment.verdict)
    : ({ label: "not judged", tone: "quiet" } as const);
  const beside = flow.claims.length > 0 && (
    <>
      <Badge {...verdict} />
      <span class="far soft small">
        on <Digest of={run.subject} />
        {run.approvals.length > 0 && `, approved by ${run.approvals.join(" and ")}`}
      </span>
    </>
  );
  return (
    <Card title={title} beside={beside}>
      {[...(judgment?.findings ?? []), ...(judgment?.warnings ?? [])].map((finding) => (
        <FindingNote finding={finding} />
      ))}
      {flow.claims.length === 0 && <Empty title="This workflow makes no claims" />}
      <ul class="ruled">
        {flow.claims.map((claim) => (
          <ClaimRow
            key={claim.name}
            claim={claim}
            judged={judgment?.claims.find(({ name }) => name === claim.name)}
            open={isPresent && !run.outcome ? run : undefined}
          />
        ))}
      </ul>
    </Card>
  );
}

export function FindingNote({ finding: { code, message, owner } }: { finding: Finding }) {
  return (
    <Callout tone="wary">
      <span>
        <strong>{code}</strong> <Prose text={sentence(message)} />{" "}
        {!!owner && <span class="soft">(for the {word(Owner, owner)} to mend)</span>}
      </span>
    </Callout>
  );
}

function ClaimRow(props: { claim: Claim; judged: JudgedClaim | undefined; open: Run | undefined }) {
  const { claim, judged, open } = props;
  const { label, tone } = claimStatus(judged?.result ?? ClaimResult.UNSPECIFIED);
  const remarks = [
    claim.optional && "optional",
    claim.at && `judged in ${claim.at}`,
    judged?.stands && "an earlier failure on this subject stands",
  ];
  return (
    <li class="proof-row">
      <Mark tone={tone} />
      <div class="stack tight">
        <div class="cluster">
          <strong>{claim.name}</strong>
          <span class={`toned ${tone}`}>{label}</span>
          <span class="soft small">{remarks.filter(Boolean).join(" · ")}</span>
          {open && judged?.result === ClaimResult.FAILS && <Waive run={open} claim={claim.name} />}
        </div>
        {claim.description && <p>{claim.description}</p>}
        <code class="soft">{claim.expression}</code>
        {judged?.check && judged.check.readings.length > 0 && (
          <ul class="readings">
            {judged.check.readings.map(({ path, shown }) => (
              <li>
                <code>
                  {path} is <strong>{shown}</strong>
                </code>
              </li>
            ))}
          </ul>
        )}
        {[judged?.check?.error, judged?.note].map(
          (text) => text && <Prose text={sentence(text)} />,
        )}
      </div>
    </li>
  );
}

function Waive({ run, claim }: { run: Run; claim: string }) {
  if (isEditor(useMe(), run)) return null;
  return (
    <span class="far">
      <Action
        label="Waive"
        needs={["waives"]}
        title={`Waive ${claim}`}
        explanation="It is set aside for this subject alone, and the outcome says so. The workflow must have a person who may waive."
        fields={[{ name: "reason", label: "Reason" }]}
        send={(requestId, { reason }) =>
          api.runs.waive({ requestId, run: run.id, claim, reason, subject: run.subject })
        }
      />
    </span>
  );
}
