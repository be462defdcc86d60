import {
  Obligation_Side as Side,
  Obligation_Stage as Stage,
  type Obligation,
} from "@schemas/operations";
import { SettleMailRequest_Move as Move } from "@schemas/operations_api";
import { api } from "../api/client";
import { Action } from "../parts/action";
import { Badge } from "../parts/badge";
import { Empty } from "../parts/loaded";
import { Card } from "../parts/page";
import { When } from "../parts/text";
import { href } from "../state/route";
import { Address } from "./messages";

/** A request is in the ledgers of both its sides, and the requester's knows more. */
function eachOnce(ledger: Obligation[]): Obligation[] {
  const byId = new Map<string, Obligation>();
  for (const entry of ledger) {
    if (entry.side === Side.REQUESTER || !byId.has(entry.id)) byId.set(entry.id, entry);
  }
  return [...byId.values()].sort((one, other) => Number(one.dueUs - other.dueUs));
}

export function Obligations({ ledger }: { ledger: Obligation[] }) {
  return (
    <Card title="Obligations">
      {ledger.length === 0 && (
        <Empty
          title="Nobody owes anything"
          hint="Mail that requires a reply is here until it is settled."
        />
      )}
      <ul class="ruled">
        {eachOnce(ledger).map((entry) => (
          <Entry key={entry.id} entry={entry} />
        ))}
      </ul>
    </Card>
  );
}

function Entry({ entry: { id, from, to, stage, thread, dueUs, overdue } }: { entry: Obligation }) {
  const isFilled = stage === Stage.FILLED;
  const settle = (label: string, title: string, move: Move) => (
    <Action
      label={label}
      needs={["operates", "approves"]}
      title={title}
      fields={[{ name: "reason", label: "Reason", optional: move !== Move.FAIL }]}
      send={(requestId, { reason }) => api.mailboxes.settle({ requestId, id, move, reason })}
    />
  );
  return (
    <li class="cluster">
      <div>
        <p>
          <Address of={isFilled ? from : to} /> owes <Address of={isFilled ? to : from} />{" "}
          {isFilled ? "a verdict" : "a reply"}{" "}
          {!isFilled && overdue && <Badge label="overdue" tone="bad" />}
        </p>
        <p class="soft small">
          on{" "}
          <a href={href(["mail", thread])} data-row>
            {id}
          </a>
          {!!dueUs && ", due "}
          <When us={dueUs} />
        </p>
      </div>
      <span class="cluster far">
        {isFilled && settle("Pass", "The reply will do", Move.PASS)}
        {isFilled && settle("Fail", "The reply will not do", Move.FAIL)}
        {!isFilled && settle("Withdraw", `Withdraw the request ${id}`, Move.DROP)}
      </span>
    </li>
  );
}
