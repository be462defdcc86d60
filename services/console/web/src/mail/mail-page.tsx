export function MailPage(_: object) { return null; }
