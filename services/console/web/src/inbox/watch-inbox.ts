export async function* watchInbox() {}
export type InboxFeed = never;
