import { Idea_Status as Status, type Idea } from "@schemas/common";
import { useState } from "preact/hooks";
import { api } from "../api/client";
import { poll } from "../api/polling";
import { Action } from "../parts/action";
import { Empty, Loaded } from "../parts/loaded";
import { Facts, Page } from "../parts/page";
import { isSought, Search } from "../parts/search";
import { Tabs } from "../parts/tabs";
import { RunLink, When } from "../parts/text";
import { useFeed } from "../state/feed";
import { href } from "../state/route";
import { sentence, valueOf, word } from "../text/format";
import { listIdeas } from "./ideas";

const statuses = [Status.OPEN, Status.TAKEN, Status.PROMOTED, Status.DROPPED];
const pageSize = 100;

export function IdeasPage({ query }: { query: URLSearchParams }) {
  const status = valueOf(Status, query.get("show") ?? "") || Status.OPEN;
  const feed = useFeed((signal) => poll(signal, () => listIdeas({ status }, signal)), [status]);
  const [most, setMost] = useState(pageSize);
  const tabs = statuses.map((each) => ({
    name: sentence(word(Status, each)),
    to: href(["ideas"], { show: word(Status, each), q: query.get("q") ?? "" }),
    isCurrent: each === status,
  }));
  const beside = (
    <>
      <Search label="Search ideas" query={query} />
      <AddIdea />
    </>
  );
  return (
    <Page title="Ideas" beside={beside}>
      <Tabs label="Status" tabs={tabs} />
      <Loaded feed={feed}>
        {({ items }) => {
          const ideas = items.filter(({ id, title, body }) => isSought(query, id, title, body));
          return ideas.length === 0 ? (
            <Empty
              title={items.length > 0 ? "No idea matches" : `No idea is ${word(Status, status)}`}
              hint="Agents and people offer what is worth doing, but is not the task at hand."
            />
          ) : (
            <>
              <ul class="stack tight" aria-label="Ideas" aria-busy={feed.stale}>
                {ideas.slice(0, most).map((idea) => (
                  <IdeaRow key={idea.id} idea={idea} />
                ))}
              </ul>
              {ideas.length > most && (
                <button onClick={() => setMost(most + pageSize)}>Show more</button>
              )}
            </>
          );
        }}
      </Loaded>
    </Page>
  );
}

function IdeaRow({ idea }: { idea: Idea }) {
  const { id, holder, status } = idea;
  return (
    <li class="card">
      <div class="cluster">
        <h2 class="grows">{idea.title}</h2>
        {status === Status.OPEN && (
          <span class="cluster far">
            {!holder && (
              <Action
                label="Give"
                needs={["operates"]}
                title="Give it to a run"
                explanation={`Its decider can then take it. To start a run from it instead: stet idea promote ${id} FILE`}
                fields={[{ name: "run", label: "An open run" }]}
                send={(requestId, { run }) =>
                  api.ideas.change({ requestId, id, holder, change: { case: "give", value: run } })
                }
              />
            )}
            <Action
              label="Drop"
              needs={["operates"]}
              title="Drop the idea"
              tone="bad"
              fields={[{ name: "reason", label: "Reason" }]}
              send={(requestId, { reason }) =>
                api.ideas.change({ requestId, id, holder, change: { case: "drop", value: reason } })
              }
            />
          </span>
        )}
      </div>
      {idea.body && <p class="verbatim">{idea.body}</p>}
      <Facts
        of={[
          ["Idea", id],
          ["Priority", idea.priority],
          ["Votes", idea.votes > 1 && idea.votes],
          ["Offered", <When us={idea.offeredUs} />],
          ["By", [idea.by?.role, idea.by?.name].find(Boolean)],
          ["From", idea.run && <RunLink id={idea.run} />],
          [status === Status.TAKEN ? "Taken by" : "Held by", holder && <RunLink id={holder} />],
          ["Became", idea.promotedTo && <RunLink id={idea.promotedTo} />],
          ["Because", idea.reason],
        ]}
      />
    </li>
  );
}

function AddIdea() {
  return (
    <Action
      label="Offer"
      needs={["operates"]}
      title="Offer an idea to the team"
      fields={[
        { name: "title", label: "Title" },
        { name: "body", label: "More about it", kind: "text", optional: true },
        { name: "priority", label: "Priority, the highest first", kind: "number", initially: "0" },
      ]}
      send={(requestId, { title, body, priority }) =>
        api.ideas.add({ requestId, title, body, priority: Number(priority) })
      }
    />
  );
}
