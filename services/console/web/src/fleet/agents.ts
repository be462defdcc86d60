import { Sighting_State as State } from "@schemas/operations";
import type { Agent } from "@schemas/operations_api";
import { api } from "../api/client";
import { gather, type Listing } from "../api/pages";
import { word } from "../text/format";
import type { Status, Tone } from "../text/tones";

const mostAgents = 1000;

/** Standing agents, and then the agent roles of open runs. */
export function listAgents(signal: AbortSignal): Promise<Listing<Agent>> {
  return gather(mostAgents, async (page) => {
    const { agents, nextPage } = await api.agents.list({ page, all: true }, { signal });
    return [agents, nextPage];
  });
}

/** One agent by its address. An empty address means the caller, `operator`. */
export async function getAgent(address: string, signal: AbortSignal): Promise<Agent | undefined> {
  return (await api.agents.wait({ agent: address }, { signal })).agent;
}

const tones: Partial<Record<State, Tone>> = {
  [State.WORKING]: "busy",
  [State.BLOCKED]: "wary",
  [State.DONE]: "good",
};

export function agentStatus(agent: Agent): Status {
  if (agent.stale) return { label: "stale", tone: "bad" };
  if (agent.terminal && !agent.alive) return { label: "stopped", tone: "quiet" };
  const state = agent.seen?.state ?? State.UNSPECIFIED;
  return { label: word(State, state) || "not begun", tone: tones[state] ?? "quiet" };
}
