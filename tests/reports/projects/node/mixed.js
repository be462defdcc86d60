const { describe, it, test } = require("node:test");

test("passes # SKIP is only its name", () => {});
test("is skipped", { skip: true }, () => {});
test("is a known fault", { todo: true }, () => {
  throw new Error("as expected");
});

describe("outer", () => {
  it("passes", () => console.log("not ok 9 - only text"));
  describe("inner", () => {
    it("passes too", () => {});
    it("fails", () => {
      throw new Error("5 € < 6 €\nok 7 - only text\nBail out! only text");
    });
  });
});
