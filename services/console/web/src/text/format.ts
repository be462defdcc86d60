import type { Spend } from "@schemas/common";

const small = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const large = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });

export function milliseconds(us: bigint): number {
  return Number(us / 1000n);
}

export function figure(value: number | bigint): string {
  return (typeof value === "number" && Math.abs(value) < 100 ? small : large).format(value);
}

export function counted(count: number | bigint, one: string, many = `${one}s`): string {
  return `${figure(count)} ${Number(count) === 1 ? one : many}`;
}

export function duration(ms: number): string {
  if (ms < 1000) return `${Math.max(0, Math.round(ms))} ms`;
  if (ms < 10_000) return `${(ms / 1000).toFixed(1)} s`;
  const seconds = Math.floor(ms / 1000);
  const minutes = Math.floor(seconds / 60);
  const hours = Math.floor(minutes / 60);
  if (minutes === 0) return `${seconds} s`;
  if (hours === 0) return `${minutes} min ${seconds % 60} s`;
  return hours < 24
    ? `${hours} h ${minutes % 60} min`
    : `${Math.floor(hours / 24)} d ${hours % 24} h`;
}

export function between(fromUs: bigint, toUs: bigint): string {
  return duration(milliseconds(toUs - fromUs));
}

/** A time as seen from `now`, such as `5 min ago` or `in 2 h`. */
export function relative(ms: number, now: number): string {
  const minutes = Math.floor(Math.abs(now - ms) / 60_000);
  if (minutes === 0) return ms > now + 15_000 ? "within a minute" : "just now";
  const hours = Math.floor(minutes / 60);
  const span = !hours
    ? `${minutes} min`
    : hours < 48
      ? `${hours} h`
      : `${Math.floor(hours / 24)} d`;
  return ms > now ? `in ${span}` : `${span} ago`;
}

const dateAndTime = new Intl.DateTimeFormat(undefined, {
  dateStyle: "medium",
  timeStyle: "medium",
});

export function moment(us: bigint): string {
  return dateAndTime.format(milliseconds(us));
}

export function dollars(usd: number): string {
  return `$${usd.toFixed(usd > 0 && usd < 0.01 ? 4 : 2)}`;
}

/** Money if it is known, or else tokens; empty if nothing was spent. */
export function cost(spent: Spend | undefined): string {
  return spent?.usd ? dollars(spent.usd) : spent?.tokens ? counted(spent.tokens, "token") : "";
}

export function shortDigest(digest: string): string {
  return digest.replace("sha256:", "").slice(0, 12);
}

export function sentence(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** The name of an enum's value, as the manual writes it: `word(Outcome, run.outcome)`. */
export function word(names: Record<number, string>, value: number): string {
  return value === 0 ? "" : (names[value] ?? "unknown").toLowerCase().replaceAll("_", " ");
}

/** An enum's value for a name as `word` writes it, or zero if there is none. */
export function valueOf<T extends Record<string, number | string>>(names: T, name: string) {
  const value = names[name.toUpperCase().replaceAll(" ", "_")];
  return (typeof value === "number" ? value : 0) as T[keyof T];
}

export function because(reason: string): string {
  return reason ? `: ${reason}` : "";
}

/** The start of a list, such as `a, b, c and 4 more`. */
export function firstFew(all: string[], most = 3): string {
  const some = all.slice(0, most).join(", ");
  return all.length > most ? `${some} and ${figure(all.length - most)} more` : some;
}
