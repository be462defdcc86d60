import "./app.css";

import { useErrorBoundary, useLayoutEffect } from "preact/hooks";
import { isPassing } from "../api/client";
import { Me, watchIdentity } from "../api/identity";
import { access, signInTerms, signOut } from "../api/session";
import { AgentPage } from "../fleet/agent-page";
import { AgentsPage } from "../fleet/agents-page";
import { QueuesPage } from "../fleet/queues-page";
import { RunsPage } from "../fleet/runs-page";
import { IdeasPage } from "../ideas/ideas-page";
import { InboxPage } from "../inbox/inbox-page";
import { watchInbox, type InboxFeed } from "../inbox/watch-inbox";
import { MailPage } from "../mail/mail-page";
import { MetricsPage } from "../metrics/metrics-page";
import { Refusal } from "../parts/action";
import { Empty, Failure, Loading } from "../parts/loaded";
import { Callout, Page } from "../parts/page";
import { RunPage } from "../run/run-page";
import { useFeed } from "../state/feed";
import { route, type Route } from "../state/route";
import { useStore } from "../state/store";
import { TeamPage } from "../team/team-page";
import { ChooseTeam, Door, NeedsLink, SignIn } from "./door";
import { Navigation } from "./navigation";

export function App() {
  const now = useStore(access);
  switch (now.is) {
    case "granted":
      return <Admitted />;
    case "needs a link":
    case "link is spent":
      return <NeedsLink isSpent={now.is === "link is spent"} />;
    case "signed out":
      return <SignIn reason={now.reason} />;
    case "in several teams":
      return <ChooseTeam teams={now.teams} />;
    case "shut":
      return (
        <Door title="The console cannot open">
          <Refusal reason={now.reason} />
        </Door>
      );
  }
}

function Admitted() {
  const me = useFeed(watchIdentity, []);
  if (me.value || !signInTerms.required) {
    return (
      <Me.Provider value={me.value}>
        <Console />
      </Me.Provider>
    );
  }
  if (!me.error) return <Loading />;
  return (
    <Door title="Signing in">
      <Failure feed={me} />
      <button class="plain" onClick={() => signOut()}>
        Sign out
      </button>
    </Door>
  );
}

function Console() {
  const here = useStore(route);
  // Every page shows the inbox's count, so its long poll also tells whether Stet is there.
  const inbox = useFeed(watchInbox, []);
  const [section = "runs", item] = here.path;
  useLayoutEffect(() => scrollTo(0, 0), [section, item]);

  return (
    <div class="app">
      <Navigation current={section} waiting={inbox.value} />
      <main class="stack">
        {inbox.error && isPassing(inbox.error) && (
          <Callout tone="wary">
            <strong>Not connected.</strong> What you see may be out of date. Trying again…
          </Callout>
        )}
        <Contained key={section} here={here} inbox={inbox} />
      </main>
    </div>
  );
}

interface ViewProps {
  here: Route;
  inbox: InboxFeed;
}

/** Keeps a fault in one view from taking the navigation with it. */
function Contained(props: ViewProps) {
  const [fault] = useErrorBoundary(reportError) as [unknown, unknown];
  return fault instanceof Error ? (
    <Callout tone="bad">The console could not draw this page: {fault.message}</Callout>
  ) : (
    <View {...props} />
  );
}

function View({ here: { path, query }, inbox }: ViewProps) {
  const [section = "runs", item, tab] = path;
  switch (section) {
    case "runs":
      return item ? (
        <RunPage key={item} id={item} tab={tab} query={query} />
      ) : (
        <RunsPage query={query} />
      );
    case "inbox":
      return <InboxPage inbox={inbox} chosen={item} />;
    case "agents":
      return item ? <AgentPage key={item} address={item} /> : <AgentsPage query={query} />;
    case "queues":
      return <QueuesPage query={query} />;
    case "metrics":
      return <MetricsPage contract={item} />;
    case "ideas":
      return <IdeasPage query={query} />;
    case "mail":
      return <MailPage thread={item} />;
    case "team":
      return <TeamPage />;
    default:
      return (
        <Page title="Not found">
          <Empty title="The console has no such page" hint="Choose one from the navigation." />
        </Page>
      );
  }
}
