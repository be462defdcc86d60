import { Code, ConnectError, createClient } from "@connectrpc/connect";
import { createConnectTransport } from "@connectrpc/connect-web";
import { Artifacts, Ideas, Inbox, Runs, Tasks } from "@schemas/api";
import { History, Workflows } from "@schemas/history_api";
import { Agents, Mailboxes } from "@schemas/operations_api";
import { Catalog, Schedules, Teams } from "@schemas/teams_api";
import { refreshNow } from "./polling";
import { addCredentials, noteRefusal } from "./session";

async function reasonIn(response: Response): Promise<string> {
  const body: unknown = await response
    .clone()
    .json()
    .catch(() => null);
  return (
    (body as { message?: string } | null)?.message ?? "the server does not take your credentials"
  );
}

async function send(url: RequestInfo | URL, init?: RequestInit): Promise<Response> {
  const headers = new Headers(init?.headers);
  addCredentials(headers);
  const response = await fetch(url, { ...init, headers }).catch(() => {
    throw new ConnectError("Stet does not answer.", Code.Unavailable);
  });
  if (response.status === 401) {
    const reason = await reasonIn(response);
    // A call that was given up has lost its reason, and the next will tell.
    if (!init?.signal?.aborted) noteRefusal(headers, reason);
  }
  // The person's rights may have changed, so they are asked for again.
  if (response.status === 403) refreshNow();
  return response;
}

const transport = createConnectTransport({ baseUrl: "/", useBinaryFormat: true, fetch: send });

export const api = {
  agents: createClient(Agents, transport),
  artifacts: createClient(Artifacts, transport),
  catalog: createClient(Catalog, transport),
  history: createClient(History, transport),
  ideas: createClient(Ideas, transport),
  inbox: createClient(Inbox, transport),
  mailboxes: createClient(Mailboxes, transport),
  runs: createClient(Runs, transport),
  schedules: createClient(Schedules, transport),
  tasks: createClient(Tasks, transport),
  teams: createClient(Teams, transport),
  workflows: createClient(Workflows, transport),
};

/** Whether the same call may well succeed later. */
export function isTransient(error: ConnectError): boolean {
  return error.code === Code.Unavailable;
}
