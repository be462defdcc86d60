export function Mailbox(_: object) { return null; }
