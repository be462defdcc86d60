export function MetricsPage(_: object) { return null; }
