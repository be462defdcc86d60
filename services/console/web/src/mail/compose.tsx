export function Compose(_: object) { return null; }
