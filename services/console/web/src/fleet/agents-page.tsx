import { Agent_Lane as Lane, type Agent } from "@schemas/operations_api";
import { poll } from "../api/polling";
import { Badge } from "../parts/badge";
import { Empty, Loaded } from "../parts/loaded";
import { Page } from "../parts/page";
import { isSought, Search } from "../parts/search";
import { RowLink, Table, type Column } from "../parts/table";
import { When } from "../parts/text";
import { useFeed } from "../state/feed";
import { href } from "../state/route";
import { figure, word } from "../text/format";
import { agentStatus, listAgents } from "./agents";
import { TrackRecord } from "./track-record";

const columns: Column<Agent>[] = [
  {
    name: "Agent",
    cell: ({ address }) => <RowLink to={href(["agents", address])}>{address}</RowLink>,
    is: ["fills"],
  },
  { name: "State", cell: (agent) => <Badge {...agentStatus(agent)} /> },
  { name: "Lane", cell: (agent) => word(Lane, agent.lane), is: ["minor"] },
  { name: "Detail", cell: (agent) => agent.stale || agent.seen?.detail, is: ["wide", "minor"] },
  { name: "Task", cell: (agent) => agent.attempt?.task, is: ["minor"] },
  { name: "Unread", cell: ({ unread }) => !!unread && figure(unread), is: ["number", "minor"] },
  { name: "Since", cell: (agent) => <When us={agent.seen?.sinceUs ?? 0n} />, is: ["number"] },
];

/** Agents that need a person come first. */
function urgency(agent: Agent): number {
  return ["bad", "wary", "good", "busy", "quiet"].indexOf(agentStatus(agent).tone);
}

export function AgentsPage({ query }: { query: URLSearchParams }) {
  const feed = useFeed((signal) => poll(signal, () => listAgents(signal)), []);
  return (
    <Page title="Agents" beside={<Search label="Search agents" query={query} />}>
      <Loaded feed={feed}>
        {({ items, more }) => {
          const agents = items
            .filter((agent) => isSought(query, agent.address, agentStatus(agent).label))
            .sort((one, other) => urgency(one) - urgency(other));
          return (
            <>
              {agents.length > 0 ? (
                <Table
                  label="Agents"
                  items={agents}
                  keyOf={(each) => each.address}
                  columns={columns}
                />
              ) : (
                <Empty
                  title={items.length > 0 ? "No agent matches" : "No agents at work"}
                  hint="The agents of open runs appear here, and those of `stet agent start`."
                />
              )}
              {more && <p class="soft">Only the first {figure(items.length)} were read.</p>}
            </>
          );
        }}
      </Loaded>
      <TrackRecord query={query} />
    </Page>
  );
}
