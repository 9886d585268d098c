// The other half of a worker. It runs as one test of the repository's runner, so that code loads as it does in tests.
"use strict";

const fs = require("node:fs");

function spelled(value) {
  return Object.prototype.toString.call(value) === "[object Date]" && !Number.isNaN(+value) ? value.toISOString() : String(value);
}

function readLine(file) {
  const chunks = [];
  for (;;) {
    const buffer = Buffer.alloc(65536);
    const chunk = buffer.subarray(0, fs.readSync(file, buffer, 0, buffer.length, null)).toString("latin1");
    chunks.push(chunk);
    if (chunk === "" || chunk.endsWith("\n")) return chunks.join("").slice(0, -1);
  }
}

async function answer(modules, load, [verb, path, ...given]) {
  try {
    if (verb === "load") {
      const loaded = await load(path);
      modules.set(path, loaded.probe ?? loaded.default.probe);
      return ["ready"];
    }
    const [kind, value] = await modules.get(path)(given, load);
    return [kind, spelled(value)];
  } catch (error) {
    return ["crashed", String(error?.stack ?? error).split("\n    at ")[0] || String(error), String(error?.stack)];
  }
}

exports.serve = async (load) => {
  const [requests, replies] = ["requests", "replies"].map((name) => fs.openSync(`${process.env.PROVISO_MAILBOX}/${name}`, "r+"));
  const modules = new Map();
  Error.stackTraceLimit = 50;
  for (let line = readLine(requests); line; line = readLine(requests)) {
    const reply = await answer(modules, load, line.split(" ").map((text) => Buffer.from(text, "base64").toString()));
    fs.writeSync(replies, `${reply.map((text) => Buffer.from(text.slice(0, 200000)).toString("base64")).join(" ")}\n`);
  }
};
