export function InboxPage(_: object) { return null; }
