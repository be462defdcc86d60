// The real program, as the tests use it.

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { promisify } from "node:util";

export async function stet(...words: string[]): Promise<string> {
  return (await promisify(execFile)("stet", words)).stdout;
}

/** What a command prints with `--json`: an object for each line. */
export async function records(...words: string[]): Promise<Record<string, unknown>[]> {
  const lines = (await stet(...words, "--json")).split("\n").filter(Boolean);
  return lines.map((line) => JSON.parse(line) as Record<string, unknown>);
}

/** What `stet log` says of each event, without the columns before it or the backticks. */
export async function sentences(run: string): Promise<string[]> {
  const lines = (await stet("log", run)).split("\n").filter(Boolean);
  return lines.map((line) => line.replace(/^(\S+ +){4}/, "").replace(/`([^`]+)`/g, "$1"));
}

/** A running `stet ui`. */
export class Ui {
  readonly #process = spawn("stet", ["ui", "--no-open", "--json"], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  readonly #exit = once(this.#process, "exit");
  readonly #lines = createInterface(this.#process.stdout)[Symbol.asyncIterator]();
  #hasGivenOne = false;

  /** A link that nobody has used. */
  async link(): Promise<string> {
    if (this.#hasGivenOne) this.#process.stdin.write("\n");
    this.#hasGivenOne = true;
    const line = await this.#lines.next();
    if (line.done) throw new Error("`stet ui` has ended");
    return (JSON.parse(line.value) as { url: string }).url;
  }

  async stop(): Promise<void> {
    this.#process.kill();
    await this.#exit;
  }
}
