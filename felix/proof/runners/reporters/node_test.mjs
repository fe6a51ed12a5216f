// A reporter for `node --test` that writes each result as a line of JSON.
import { resolve } from "node:path";

export default async function* report(events) {
  const open = [];
  for await (const { type, data } of events) {
    if (type === "test:start") open.splice(data.nesting, open.length, data.name);
    if (type !== "test:pass" && type !== "test:fail") continue;
    const error = data.details?.error;
    const isOnlyAGroup = data.details?.type === "suite" && (!error || error.failureType === "subtestsFailed");
    // A file that does not load, or holds no test, is reported as a test named after itself.
    const isFile = data.nesting === 0 && resolve(data.name) === data.file;
    if (isOnlyAGroup || (isFile && !error)) continue;
    const outcome = data.skip || data.todo ? "SKIPPED" : !error ? "PASSED" : isFile ? "BROKEN" : "FAILED";
    const names = isFile ? [] : [...open.slice(0, data.nesting), data.name];
    const message = error && !isFile ? String(error.cause?.stack ?? error.message) : "";
    yield `${JSON.stringify({ file: data.file ?? "", names, outcome, message })}\n`;
  }
  yield '{"outcome": "END"}\n';
}
