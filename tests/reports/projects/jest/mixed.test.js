const { sign } = require("./sign");

describe("sign", () => {
  test("passes", () => expect(sign(1)).toBe(1));
  test("fails", () => expect(sign(2)).toBe(2));
  test.skip("is skipped", () => {});
  test.todo("is not written");
});
