import type { Track } from "@schemas/operations";
import { api } from "../api/client";
import { poll } from "../api/polling";
import { Empty, Loaded } from "../parts/loaded";
import { Card } from "../parts/page";
import { isSought } from "../parts/search";
import { Table, type Column } from "../parts/table";
import { useFeed } from "../state/feed";
import { cost, figure } from "../text/format";

function shareTrue({ accepted, rejected }: Track): string {
  const judged = Number(accepted + rejected);
  return judged ? `${Math.round((100 * Number(accepted)) / judged)}%` : "";
}

function reviews({ reviewsPassed, reviewsFailed }: Track): string {
  const all = reviewsPassed + reviewsFailed;
  return all ? `${reviewsPassed} of ${all} passed` : "";
}

const columns: Column<Track>[] = [
  { name: "Agent", cell: (track) => track.agent, is: ["wide"] },
  { name: "Model", cell: (track) => track.model, is: ["minor"] },
  { name: "Said done", cell: (track) => figure(track.claims), is: ["number"] },
  { name: "Accepted", cell: (track) => figure(track.accepted), is: ["number", "minor"] },
  { name: "Rejected", cell: (track) => figure(track.rejected), is: ["number", "minor"] },
  { name: "True", cell: shareTrue, is: ["number"] },
  { name: "Second reviews", cell: reviews, is: ["number", "minor"] },
  { name: "Spent", cell: (track) => cost(track.spent), is: ["number", "minor"] },
];

export function TrackRecord({ query }: { query: URLSearchParams }) {
  const feed = useFeed((signal) => poll(signal, () => api.agents.record({}, { signal })), []);
  return (
    <Card title="Track record" beside={<span class="soft">How often “done” was true</span>}>
      <Loaded feed={feed}>
        {({ tracks }) =>
          tracks.length > 0 ? (
            <Table
              label="Track record"
              items={tracks.filter((track) => isSought(query, track.agent, track.model))}
              keyOf={(track) => `${track.agent} ${track.model}`}
              columns={columns}
            />
          ) : (
            <Empty
              title="Nothing is counted yet"
              hint="An agent's work counts when its run ends."
            />
          )
        }
      </Loaded>
    </Card>
  );
}
