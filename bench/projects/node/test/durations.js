const assert = require("node:assert/strict");
const request = require("supertest");
const { app, seconds } = require("../src/durations");

const good = { "0s": 0, "1s": 1, "90s": 90, "1m": 60, "45m": 2700, "1h": 3600, "24h": 86400, "007s": 7 };
for (const [text, expected] of Object.entries(good)) {
  it(`reads ${text}`, () => assert.equal(seconds(text), expected));
}

for (const text of ["", "5", "s", "-1s", "1.5h", "1 s", "1H", "1d", "1h30m", "soon"]) {
  it(`refuses '${text}'`, () => assert.equal(seconds(text), null));
}

it("serves a duration", () => request(app).get("/2m").expect(200, { seconds: 120 }));
it("serves an error", () => request(app).get("/soon").expect(400));
