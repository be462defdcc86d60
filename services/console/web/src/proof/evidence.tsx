import "./proof.css";

import type { Run } from "@schemas/api";
import { Comparison_Baseline as Baseline } from "@schemas/common";
import type { Comparison, Evidence, Pairing, Payload } from "@schemas/common";
import type { DescribeResponse, DescribeResponse_Source as Source } from "@schemas/history_api";
import { inlineText, payloadJson } from "../api/content";
import { Mark } from "../parts/badge";
import { Loaded } from "../parts/loaded";
import { Card, Facts } from "../parts/page";
import { Digest, Prose, RunLink } from "../parts/text";
import { useFeed } from "../state/feed";
import { href } from "../state/route";
import { plainOutput } from "../text/controls";
import { sentence, word } from "../text/format";
import type { Status } from "../text/tones";
import { ChangeFacts } from "./change";
import { listFacts } from "./facts";
import { describePairing } from "./pairings";

export function EvidenceCard({ flow, run }: { flow: DescribeResponse; run: Run }) {
  if (flow.evidence.length === 0) return null;
  return (
    <Card title="Evidence">
      <ul class="ruled">
        {flow.evidence.map((source) => (
          <EvidenceRow key={source.name} source={source} run={run} />
        ))}
      </ul>
    </Card>
  );
}

/** The pairing that evidence awaits. Until the last is in, its only finding says so. */
function awaitedBy(made: Evidence | undefined, run: Run): Pairing | undefined {
  return run.outcome || made?.subject !== run.subject ? undefined : made.proof?.next;
}

function healthOf(made: Evidence | undefined, run: Run): Status {
  if (!made) return { label: "not made yet", tone: "quiet" };
  if (awaitedBy(made, run)) return { label: "being compared with the base", tone: "busy" };
  // Only a judgment can tell whether the claims account for a failing exit code.
  const judged = [...(run.judgment?.findings ?? []), ...(run.judgment?.warnings ?? [])].filter(
    (finding) => made.unexplainedExit && finding.evidence === made.name,
  );
  const codes = (made.findings.length > 0 ? made.findings : judged).map(({ code }) => code);
  const label = codes.join(", ") || "healthy";
  if (made.subject !== run.subject)
    return { label: `${label}, on an earlier subject`, tone: "quiet" };
  return { label, tone: codes.length > 0 ? "wary" : "good" };
}

function EvidenceRow({ source, run }: { source: Source; run: Run }) {
  const made = run.evidence.find(({ name }) => name === source.name);
  const { label, tone } = healthOf(made, run);
  const awaited = awaitedBy(made, run);
  return (
    <li class="proof-row">
      <Mark tone={tone} />
      <div class="stack tight">
        <div class="cluster">
          <strong>{source.name}</strong>
          <span class={`toned ${tone}`}>{label}</span>
          <span class="far soft small">
            {source.format} from {made?.task ?? source.tasks.join(" or ")}
            {made && (
              <>
                {" "}
                on <Digest of={made.subject} />
              </>
            )}
          </span>
        </div>
        {made && awaited ? (
          <Prose text={describePairing(made.task, awaited)} />
        ) : (
          made?.findings.map(({ message }) => <Prose text={sentence(message)} />)
        )}
        {made && <FactsOf facts={made.facts} />}
        {made?.proof?.change && <ChangeFacts change={made.proof.change} />}
        {made?.comparison?.summary && (
          <Compared comparison={made.comparison} contract={run.contract} />
        )}
        {made?.detail && (
          <details class="small" open={made.failingCases.length > 0 || !!made.proof?.change}>
            <summary class="soft">What the report says</summary>
            <pre>{plainOutput(made.detail).trimEnd()}</pre>
          </details>
        )}
      </div>
    </li>
  );
}

function FactsOf({ facts }: { facts: Payload | undefined }) {
  const json = inlineText(facts);
  if (json === undefined) return <StoredFacts facts={facts} />;
  return json ? <Facts of={listFacts(JSON.parse(json))} /> : null;
}

function StoredFacts({ facts }: { facts: Payload | undefined }) {
  const feed = useFeed((signal) => payloadJson(facts, signal), [facts]);
  return <Loaded feed={feed}>{(value) => <Facts of={listFacts(value)} />}</Loaded>;
}

function Compared({ comparison, contract }: { comparison: Comparison; contract: string }) {
  const { baseline, run, summary, leftOut } = comparison;
  return (
    <>
      <p>
        {!!baseline && (
          <>
            Against the {word(Baseline, baseline)}
            {run && " run "}
            <RunLink id={run} />,{" "}
          </>
        )}
        <Prose text={baseline ? summary : sentence(summary)} />.{" "}
        <a href={href(["metrics", contract])}>See it over time</a>
      </p>
      {leftOut.map(({ run, reason }) => (
        <p class="soft small">
          Left out <RunLink id={run} />: <Prose text={reason} />
        </p>
      ))}
    </>
  );
}
