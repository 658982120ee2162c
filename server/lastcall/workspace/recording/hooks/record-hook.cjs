// Notes each deprecation warning of a Node process, and leaves what becomes of the warning unchanged.
"use strict";

// Taken now, since tests replace them.
const { appendFileSync } = require("fs");
const { fileURLToPath } = require("url");
const util = require("util");

const output = `${process.env.LASTCALL_RECORD}/${process.pid}.jsonl`;
const FRAME = /^\s*at (?:async )?(?:(.*?) \()?(.+?):(\d+):(\d+)\)?$/;
const MAX_FRAMES = 50;
// Taking a stack is slow, so a deprecated function in a hot loop is only watched for this many calls.
const MAX_CALLS = 1000;
const seen = new Set();

// The printed stack, since it has been through the test runner's source maps.
function stackAbove(callee, limit) {
  const holder = {};
  const usual = Error.stackTraceLimit;
  Error.stackTraceLimit = limit;
  Error.captureStackTrace(holder, callee);
  Error.stackTraceLimit = usual;
  return String(holder.stack);
}

// `origin` is the frame that made a deprecated function, which is on no stack when that function is called.
function note(callee, message, code, origin = "") {
  try {
    const matches = `${origin}\n${stackAbove(callee, MAX_FRAMES)}`.split("\n").map((line) => FRAME.exec(line));
    const frames = matches.filter(Boolean).map(([, name, file, line, column]) => ({
      path: file.startsWith("file:") ? fileURLToPath(file) : file,
      line: Number(line),
      column: Number(column) - 1,
      function: name || "",
    }));
    const event = JSON.stringify({
      language: "typescript",
      runtime: process.versions.node.split(".")[0],
      message: String(message),
      categories: typeof code === "string" ? [code] : [],
      frames: frames.filter((frame) => frame.path !== __filename),
      blamed: origin ? 1 : null,
    });
    if (!seen.has(event)) appendFileSync(output, `${event}\n`);
    seen.add(event);
  } catch {
    // The program must not notice.
  }
}

function install() {
  // An empty file says that the process was watched.
  appendFileSync(output, "");
  const watchedMessages = new Set();

  const { emitWarning } = process;
  process.emitWarning = function watched(warning, type, code, ctor) {
    const options = type !== null && typeof type === "object" ? type : { type, code };
    const isError = warning instanceof Error;
    const message = isError ? warning.message : warning;
    if (/deprecat/i.test(isError ? warning.name : options.type) && !watchedMessages.has(message)) {
      note(watched, message, isError ? warning.code : options.code);
    }
    // Without `ctor`, Node would start the warning's own stack in this file.
    if (options === type) return emitWarning.call(this, warning, { ctor: watched, ...type });
    const hasCtor = [type, code, ctor].some((argument) => typeof argument === "function");
    return emitWarning.call(this, warning, type, code, hasCtor ? ctor : watched);
  };

  // A function that this wraps warns once, and each of its callers is wanted.
  const { deprecate } = util;
  util.deprecate = function watchedDeprecate(original, message, code, ...more) {
    const wrapped = deprecate.call(this, original, message, code, ...more);
    const origin = stackAbove(watchedDeprecate, 1);
    let calls = 0;
    watchedMessages.add(message);
    const proxy = new Proxy(wrapped, {
      apply: function apply(target, self, values) {
        if (calls++ < MAX_CALLS) note(apply, message, code, origin);
        return Reflect.apply(target, self, values);
      },
      construct: function construct(target, values, newTarget) {
        if (calls++ < MAX_CALLS) note(construct, message, code, origin);
        return Reflect.construct(target, values, newTarget === proxy ? target : newTarget);
      },
    });
    return proxy;
  };

  // Under --no-deprecation Node's own functions never get as far as emitWarning, which would drop the warning anyway.
  let isSilent = process.noDeprecation;
  Object.defineProperty(process, "noDeprecation", {
    configurable: true,
    get: function get() {
      return isSilent && !stackAbove(get, 1).includes("node:internal/util:");
    },
    set(value) {
      isSilent = value;
    },
  });
}

try {
  if (process.env.LASTCALL_RECORD) install();
} catch {
  // A process that outlives the recording has nowhere to write.
}
