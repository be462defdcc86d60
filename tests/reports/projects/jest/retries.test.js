jest.retryTimes(1);
let runs = 0;
test("is flaky", () => expect(++runs).toBe(2));
test("always fails", () => expect("wrong total").toBe(""));
