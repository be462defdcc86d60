import type { Reporter, TestCase, TestError, TestResult } from "@playwright/test/reporter";
import { stripVTControlCharacters } from "node:util";

/** One line for each test, with no times in it, for a scenario to expect. */
export default class Lines implements Reporter {
  onTestEnd(test: TestCase, { status, errors }: TestResult): void {
    console.log(`${status}  ${test.parent.project()?.name ?? ""}: ${test.title}`);
    for (const error of errors) this.onError(error);
  }

  onError({ message = "", snippet = "" }: TestError): void {
    console.log(stripVTControlCharacters(`${message}\n${snippet}`));
  }
}
