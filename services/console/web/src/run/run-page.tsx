export function RunPage(_: object) { return null; }
