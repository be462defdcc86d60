afterAll(() => {
  throw new Error("no database");
});
test("passes", () => {});
