import type { DeadLetter, Mail } from "@schemas/operations";
import { SettleMailRequest_Move as Move } from "@schemas/operations_api";
import { api } from "../api/client";
import { gather } from "../api/pages";
import { poll } from "../api/polling";
import { Action } from "../parts/action";
import { Empty, Loaded } from "../parts/loaded";
import { Card } from "../parts/page";
import { Prose } from "../parts/text";
import { useFeed } from "../state/feed";
import { sentence } from "../text/format";
import { delivered } from "./compose";
import { Message } from "./messages";

const mostShown = 100;

function listDead(signal: AbortSignal) {
  return gather<DeadLetter>(mostShown, async (page) => {
    const { letters, nextPage } = await api.mailboxes.dead({ page }, { signal });
    return [letters, nextPage];
  });
}

export function DeadLetters() {
  const feed = useFeed((signal) => poll(signal, () => listDead(signal)), []);
  return (
    <Card title="Dead letters">
      <Loaded feed={feed}>
        {({ items, more }) => (
          <>
            {items.length === 0 && <Empty title="No mail has gone astray" />}
            <ul class="ruled">
              {items.map(
                ({ mail, reason }) => mail && <Letter key={mail.id} mail={mail} reason={reason} />,
              )}
            </ul>
            {more && <p class="soft">These are the first {mostShown}.</p>}
          </>
        )}
      </Loaded>
    </Card>
  );
}

function Letter({ mail, reason }: { mail: Mail; reason: string }) {
  const { id } = mail;
  return (
    <Message mail={mail}>
      <div class="cluster">
        <span class="toned bad small">
          <Prose text={sentence(reason)} />
        </span>
        <span class="cluster far">
          <Action
            label="Redeliver"
            needs={["operates", "approves"]}
            title={`Send ${id} again`}
            fields={[{ name: "to", label: "To", initially: mail.to }]}
            send={(requestId, { to }) => delivered(api.mailboxes.redeliver({ requestId, id, to }))}
          />
          <Action
            label="Drop"
            needs={["operates", "approves"]}
            title={`Forget ${id}`}
            tone="bad"
            send={(requestId) => api.mailboxes.settle({ requestId, id, move: Move.DROP })}
          />
        </span>
      </div>
    </Message>
  );
}
