import type { Idea, Idea_Status as Status } from "@schemas/common";
import { api } from "../api/client";
import { gather, type Listing } from "../api/pages";

const mostRead = 10_000;

/** Ideas in the order in which a deciding agent sees them: by priority, then votes, then age. */
export async function listIdeas(
  filter: { run?: string; status: Status },
  signal: AbortSignal,
): Promise<Listing<Idea>> {
  const found = await gather(mostRead, async (page) => {
    const { ideas, nextPage } = await api.ideas.list({ ...filter, page }, { signal });
    return [ideas, nextPage];
  });
  found.items.sort(
    (one, other) =>
      other.priority - one.priority ||
      other.votes - one.votes ||
      Number(one.offeredUs - other.offeredUs),
  );
  return found;
}
