import { Sighting_Source as Source } from "@schemas/operations";
import { Agent_Lane as Lane, type Agent } from "@schemas/operations_api";
import { api } from "../api/client";
import { poll } from "../api/polling";
import { Compose } from "../mail/compose";
import { Mailbox } from "../mail/messages";
import { Obligations } from "../mail/obligations";
import { Badge } from "../parts/badge";
import { Loaded } from "../parts/loaded";
import { Callout, Card, Facts, Page } from "../parts/page";
import { Terminal } from "../parts/terminal";
import { Prose, RunLink, When } from "../parts/text";
import { newRequestId } from "../state/change";
import { useFeed } from "../state/feed";
import { word } from "../text/format";
import { agentStatus, getAgent } from "./agents";

export function AgentPage({ address }: { address: string }) {
  const feed = useFeed((signal) => poll(signal, () => getAgent(address, signal)), [address]);
  const beside = feed.value && (
    <>
      <Badge {...agentStatus(feed.value)} />
      <span class="far">
        <Compose to={address} />
      </span>
    </>
  );
  return (
    <Page title={address} beside={beside}>
      <Loaded feed={feed}>{(agent) => agent && <Details agent={agent} />}</Loaded>
    </Page>
  );
}

function Details({ agent }: { agent: Agent }) {
  const { address, seen, terminal, attempt } = agent;
  return (
    <>
      {seen?.detail && <p class="verbatim">{seen.detail}</p>}
      <Facts
        of={[
          ["Since", !!seen?.sinceUs && <When us={seen.sinceUs} />],
          ["Known from", seen && word(Source, seen.source)],
          ["Lane", word(Lane, agent.lane)],
          ["Run", attempt && <RunLink id={attempt.run} />],
          ["Task", attempt?.task],
          ["Host", terminal?.host],
          ["Program", terminal && <code>{terminal.command.join(" ")}</code>],
        ]}
      />
      {agent.stale && (
        <Callout tone="bad">
          <Prose text={agent.stale} />
        </Callout>
      )}
      {terminal && agent.alive && <Screen address={address} />}
      {agent.ledger.length > 0 && <Obligations ledger={agent.ledger} />}
      <Mailbox address={address} />
    </>
  );
}

function Screen({ address }: { address: string }) {
  const feed = useFeed(
    (signal) =>
      poll(signal, () =>
        api.agents.screen({ requestId: newRequestId(), agent: address }, { signal }),
      ),
    [address],
  );
  return (
    <Card title="Screen">
      <Loaded feed={feed}>{({ text }) => <Terminal label="Screen" text={text} />}</Loaded>
    </Card>
  );
}
