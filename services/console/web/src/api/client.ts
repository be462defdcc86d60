import { Code, ConnectError, createClient } from "@connectrpc/connect";
import { createConnectTransport } from "@connectrpc/connect-web";
import { Artifacts, Ideas, Inbox, Runs, Tasks } from "@schemas/api";
import { History, Workflows } from "@schemas/history_api";
import { Agents, Mailboxes } from "@schemas/operations_api";
import { addCredentials, noteRefusal } from "./session";

async function send(url: RequestInfo | URL, init?: RequestInit): Promise<Response> {
  const headers = new Headers(init?.headers);
  addCredentials(headers);
  const response = await fetch(url, { ...init, headers }).catch(() => {
    throw new ConnectError("Stet does not answer.", Code.Unavailable);
  });
  if (response.status === 401) noteRefusal();
  return response;
}

const transport = createConnectTransport({ baseUrl: "/", useBinaryFormat: true, fetch: send });

export const api = {
  agents: createClient(Agents, transport),
  artifacts: createClient(Artifacts, transport),
  history: createClient(History, transport),
  ideas: createClient(Ideas, transport),
  inbox: createClient(Inbox, transport),
  mailboxes: createClient(Mailboxes, transport),
  runs: createClient(Runs, transport),
  tasks: createClient(Tasks, transport),
  workflows: createClient(Workflows, transport),
};

/** Whether the same call may well succeed later. */
export function isPassing(error: ConnectError): boolean {
  return error.code === Code.Unavailable;
}
