const { test } = require("node:test");

test("parent", async (t) => {
  await t.test("child", () => {});
  throw new Error("after its child");
});
