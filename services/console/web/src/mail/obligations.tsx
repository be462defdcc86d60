export function Obligations(_: object) { return null; }
