test("passes", () => {});
test.failing("is known to fail", () => expect(1).toBe(2));
test.each([1, 2])("has one name", () => {});
