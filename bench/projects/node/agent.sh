# Stands in for an agent: adds a function called $1, and a test of it.
cat >>src/durations.js <<END

exports.$1 = (text) => 2 * exports.seconds(text);
END
cat >"test/$1.js" <<END
const assert = require("node:assert/strict");
const durations = require("../src/durations");

it("$1 doubles", () => assert.equal(durations.$1("1m"), 120));
END
