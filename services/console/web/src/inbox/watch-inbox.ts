import type { Question } from "@schemas/common";
import { api } from "../api/client";
import { gather, type Listing } from "../api/pages";
import { longPollMs, pause } from "../api/polling";
import type { Feed } from "../state/feed";

export type InboxFeed = Feed<Listing<Question>>;

const mostListed = 200;

/** The oldest open requests, and again whenever the inbox changes. */
export async function* watchInbox(signal: AbortSignal): AsyncIterable<Listing<Question>> {
  let cursor = "";
  while (!signal.aborted) {
    yield await gather(mostListed, async (page) => {
      const isFirst = page.length === 0;
      const waitMs = isFirst && cursor ? longPollMs : 0;
      const answer = await api.inbox.list({ page, cursor, waitMs }, { signal });
      if (isFirst) cursor = answer.cursor;
      return [answer.questions, answer.nextPage];
    });
    await pause(250, signal);
  }
}
