// The runs of a project's tests that compare a subject with the base, in words.

import { Pairing_Kind as Kind, type Pairing } from "@schemas/common";
import { firstFew } from "../text/format";

const trees: Partial<Record<Kind, string>> = {
  [Kind.BASE]: "on the base",
  [Kind.SUBJECT]: "on the subject",
  [Kind.OLD_CODE]: "with the new tests on the old code",
  [Kind.OLD_TESTS]: "with the old tests on the new code",
  [Kind.CANARY]: "with a case added that must fail",
  [Kind.CANARY_CONTROL]: "with that case on the old code",
};

export function treeOf({ kind }: Pairing): string {
  return trees[kind] ?? "on another tree";
}

export function describePairing(task: string, pairing: Pairing): string {
  // A canary selects cases too, but none of them is in doubt.
  const isRerun = pairing.kind < Kind.CANARY && pairing.rerun.length > 0;
  return `\`${task}\` ${isRerun ? `reruns ${firstFew(pairing.rerun)}` : "runs"} ${treeOf(pairing)}`;
}
