import { Mail_Kind as Kind, type Mail } from "@schemas/operations";
import type { ComponentChildren } from "preact";
import { api } from "../api/client";
import { longPollMs, pause } from "../api/polling";
import { Badge } from "../parts/badge";
import { Empty, Loaded } from "../parts/loaded";
import { Card } from "../parts/page";
import { Verbatim, When } from "../parts/text";
import { useFeed } from "../state/feed";
import { href } from "../state/route";
import { word } from "../text/format";

const mostShown = 50;

export function Address({ of }: { of: string }) {
  return of === "stet" || of === "operator" ? (
    <strong>{of}</strong>
  ) : (
    <a href={href(["agents", of])}>{of}</a>
  );
}

export function Message({ mail, children }: { mail: Mail; children?: ComponentChildren }) {
  return (
    <li class="stack tight">
      <div class="cluster">
        <span>
          <Address of={mail.from} /> → <Address of={mail.to} />
        </span>
        <Badge label={word(Kind, mail.kind)} tone={mail.kind === Kind.REQUEST ? "wary" : "quiet"} />
        <span class="far soft small">
          <a href={href(["mail", mail.thread])} title="Its thread" data-row>
            {mail.id}
          </a>
          {" · "}
          <When us={mail.sentUs} />
        </span>
      </div>
      <Verbatim payload={mail.body} />
      {children}
    </li>
  );
}

/** The latest arrivals, read or not, and the newest first. */
async function* watchMailbox(agent: string, signal: AbortSignal): AsyncIterable<Mail[]> {
  let mail: Mail[] = [];
  for (let after = 0n, waitMs = 0; ; waitMs = longPollMs) {
    const { arrivals, cursor, closed } = await api.mailboxes.watch(
      { agent, after, waitMs },
      { signal },
    );
    mail = [...arrivals.flatMap((each) => each.mail ?? []).reverse(), ...mail].slice(0, mostShown);
    after = cursor;
    yield mail;
    if (closed) return;
    await pause(150, signal);
  }
}

export function Mailbox({ address }: { address: string }) {
  const feed = useFeed((signal) => watchMailbox(address, signal), [address]);
  return (
    <Card title={`Mail to ${address}`}>
      <Loaded feed={feed}>
        {(mail) =>
          mail.length === 0 ? (
            <Empty title="No mail has come" />
          ) : (
            <ul class="ruled">
              {mail.map((each) => (
                <Message key={`${each.id} ${each.sentUs}`} mail={each} />
              ))}
            </ul>
          )
        }
      </Loaded>
    </Card>
  );
}
