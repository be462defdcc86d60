import type { DescribeResponse } from "@schemas/history_api";
import { api } from "../api/client";
import { useFeed, type Feed } from "../state/feed";

// A digest always names the same workflow.
const described = new Map<string, DescribeResponse>();

export async function describe(definition: string, signal: AbortSignal) {
  const flow =
    described.get(definition) ?? (await api.workflows.describe({ definition }, { signal }));
  described.set(definition, flow);
  return flow;
}

export function useWorkflow(definition: string): Feed<DescribeResponse> {
  return useFeed((signal) => describe(definition, signal), [definition]);
}
