// node drive.mjs URL json|binary PERSON-TOKEN WORKER-TOKEN: drives a run with nothing but Connect-ES
// and what its generator makes of schemas/.
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { Code, ConnectError, createClient } from "@connectrpc/connect";
import { createConnectTransport } from "@connectrpc/connect-node";
import { Inbox, Runs, Tasks } from "./generated/stet/v1/api_pb.js";
import { Outcome } from "./generated/stet/v1/common_pb.js";

const [baseUrl, encoding, personToken, workerToken] = process.argv.slice(2);
const transport = createConnectTransport({
  baseUrl,
  httpVersion: "1.1",
  useBinaryFormat: encoding === "binary",
});
const [runs, tasks, inbox] = [Runs, Tasks, Inbox].map((each) => createClient(each, transport));
const bearer = (token) => ({ headers: { authorization: `Bearer ${token}` }, timeoutMs: 60_000 });
const [person, robot] = [personToken, workerToken].map(bearer);
const refusal = (call) => call.then(() => "allowed", (why) => Code[ConnectError.from(why).code]);

const start = {
  requestId: randomUUID(),
  workflow: {
    case: "definition",
    value: { files: [{ path: "review.yaml", text: readFileSync("review.yaml", "utf8") }] },
  },
  inputJson: JSON.stringify({ text: "Let it stand." }),
};
console.log("no token:", await refusal(runs.start(start)));
console.log("a worker's token:", await refusal(runs.start(start, robot)));
const { run } = await runs.start(start, person);
console.log("started:", run.state);

const worker = { id: "node", queues: ["reviewer"] };
const claim = { requestId: randomUUID(), worker, waitMs: 30_000 };
const [{ attempt, work }] = (await tasks.claim(claim, robot)).assignments;
console.log("claimed:", work.value.prompt);
const output = { form: { case: "text", value: JSON.stringify({ score: 9 }) } };
await tasks.complete({ worker, results: [{ attempt, output }] }, robot);

const [question] = (await inbox.list({}, person)).questions;
console.log("asked:", question.options.map((each) => each.name).join(" "));
await inbox.decide({ requestId: randomUUID(), question: question.id, event: "publish" }, person);
const ended = (await runs.watch({ run: run.id, untilEnd: true, waitMs: 30_000 }, person)).run;
console.log("ended:", Outcome[ended.outcome], ended.output.form.value);
console.log("another run:", await refusal(runs.get({ run: "other" }, person)));
