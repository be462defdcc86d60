const { describe } = require("node:test");

describe("has no tests", () => {});
