export function IdeasPage(_: object) { return null; }
