import type { Mail } from "@schemas/operations";
import { api } from "../api/client";
import { gather } from "../api/pages";
import { poll } from "../api/polling";
import { getAgent, listAgents } from "../fleet/agents";
import { Empty, Loaded } from "../parts/loaded";
import { Card, Page } from "../parts/page";
import { useFeed } from "../state/feed";
import { figure } from "../text/format";
import { Compose } from "./compose";
import { DeadLetters } from "./dead-letters";
import { Mailbox, Message } from "./messages";
import { Obligations } from "./obligations";

const mostInThread = 500;

export function MailPage({ thread }: { thread: string | undefined }) {
  return thread ? <Thread key={thread} id={thread} /> : <Overview />;
}

async function readLedgers(signal: AbortSignal) {
  const [agents, operator] = await Promise.all([listAgents(signal), getAgent("", signal)]);
  const ledger = [operator, ...agents.items].flatMap((agent) => agent?.ledger ?? []);
  return { ledger, cutAt: agents.more ? agents.items.length : 0 };
}

function Overview() {
  const ledgers = useFeed((signal) => poll(signal, () => readLedgers(signal)), []);
  const compose = (
    <span class="far">
      <Compose />
    </span>
  );
  return (
    <Page title="Mail" beside={compose}>
      <div class="columns">
        <div class="stack">
          <Loaded feed={ledgers}>
            {({ ledger, cutAt }) => (
              <>
                <Obligations ledger={ledger} />
                {cutAt > 0 && (
                  <p class="soft">
                    Only the ledgers of the first {figure(cutAt)} agents were read.
                  </p>
                )}
              </>
            )}
          </Loaded>
          <DeadLetters />
        </div>
        <Mailbox address="operator" />
      </div>
    </Page>
  );
}

function readThread(thread: string, signal: AbortSignal) {
  return gather<Mail>(mostInThread, async (page) => {
    const { mail, nextPage } = await api.mailboxes.list({ thread, page }, { signal });
    return [mail, nextPage];
  });
}

function Thread({ id }: { id: string }) {
  const feed = useFeed((signal) => poll(signal, () => readThread(id, signal)), [id]);
  const others = feed.value?.items.flatMap(({ from, to }) => [to, from]);
  const compose = (
    <span class="far">
      <Compose thread={id} to={others?.findLast((each) => !["operator", "stet"].includes(each))} />
    </span>
  );
  return (
    <Page title={`Thread ${id}`} beside={compose}>
      <Loaded feed={feed}>
        {({ items, more }) =>
          items.length === 0 ? (
            <Empty title="Nothing has arrived in this thread" />
          ) : (
            <Card title={more ? `The first ${mostInThread} messages` : "Messages"}>
              <ul class="ruled">
                {items.map((mail) => (
                  <Message key={`${mail.id} ${mail.sentUs}`} mail={mail} />
                ))}
              </ul>
            </Card>
          )
        }
      </Loaded>
    </Page>
  );
}
