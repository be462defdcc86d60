import "./app.css";

import { useErrorBoundary, useLayoutEffect } from "preact/hooks";
import { isTransient } from "../api/client";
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
import { ChooseTeam, AccessPage, NeedsLink, SignIn } from "./access-page";
import { Navigation } from "./navigation";

export function App() {
  const now = useStore(access);
  switch (now.is) {
    case "granted":
      return <SignedIn />;
    case "needs a link":
    case "link is spent":
      return <NeedsLink isSpent={now.is === "link is spent"} />;
    case "signed out":
      return <SignIn reason={now.reason} />;
    case "in several teams":
      return <ChooseTeam teams={now.teams} />;
    case "failed":
      return (
        <AccessPage title="The console cannot open">
          <Refusal reason={now.reason} />
        </AccessPage>
      );
  }
}

function SignedIn() {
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
    <AccessPage title="Signing in">
      <Failure feed={me} />
      <button class="plain" onClick={() => signOut()}>
        Sign out
      </button>
    </AccessPage>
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
        {inbox.error && isTransient(inbox.error) && (
          <Callout tone="wary">
            <strong>Not connected.</strong> What you see may be out of date. Trying again…
          </Callout>
        )}
        <ErrorBoundary key={section} here={here} inbox={inbox} />
      </main>
    </div>
  );
}

interface ViewProps {
  here: Route;
  inbox: InboxFeed;
}

/** Keeps a fault in one view from taking the navigation with it. */
function ErrorBoundary(props: ViewProps) {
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
