import type { IconName } from "../parts/icon";

/** The console's top level: the first part of a route, and the key that follows `g`. */
export const sections = [
  { name: "runs", key: "r" },
  { name: "inbox", key: "i" },
  { name: "agents", key: "a" },
  { name: "queues", key: "q" },
  { name: "metrics", key: "p" },
  { name: "ideas", key: "d" },
  { name: "mail", key: "m" },
  { name: "team", key: "t" },
] as const satisfies { name: IconName; key: string }[];
