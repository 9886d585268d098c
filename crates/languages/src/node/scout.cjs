// Notes what a test observes, as expressions and the literals that they equal.
function provisoLiteral(value) {
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "string") return value.length <= 200 ? JSON.stringify(value).replace(/[\u007f-\uffff]/g, (it) => `\\u${it.charCodeAt(0).toString(16).padStart(4, "0")}`) : null;
  if (Object.is(value, -0)) return "-0";
  return value === null || ["undefined", "number", "boolean"].includes(typeof value) ? String(value) : null;
}

function provisoFacts(subject, value, facts = [], path = []) {
  const [literal, tag] = [provisoLiteral(value), Object.prototype.toString.call(value).slice(8, -1)];
  if (facts.length >= 96) return facts;
  if (literal !== null) {
    facts.push([subject, literal]);
  } else if (tag === "Date") {
    if (!Number.isNaN(+value)) facts.push([`${subject}.toISOString()`, JSON.stringify(value.toISOString())]);
  } else if (tag === "Map" || tag === "Set") {
    facts.push([`${subject}.size`, String(value.size)]);
    const keys = tag === "Map" && path.length <= 3 ? [...value.keys()].filter((it) => typeof it === "string" && provisoLiteral(it)) : [];
    keys.slice(0, 3).forEach((key) => provisoFacts(`${subject}.get(${provisoLiteral(key)})`, value.get(key), facts, [...path, value]));
  } else if (typeof value === "object" && path.length <= 3 && !path.includes(value)) {
    const isList = Array.isArray(value) || ArrayBuffer.isView(value);
    if (isList) facts.push([`${subject}.length`, String(value.length)]);
    const keys = isList ? [...new Set([0, 1, value.length - 1])].filter((at) => at >= 0 && at < value.length) : Object.keys(value);
    for (const key of keys.filter((it) => !String(it).startsWith("_")).slice(0, 24)) {
      const step = /^[A-Za-z$][\w$]*$/.test(key) ? `.${key}` : `[${provisoLiteral(key)}]`;
      provisoFacts(subject + step, value[key], facts, [...path, value]);
    }
  }
  return facts;
}

// Whether the code refused on purpose, the error's class, and its message.
function provisoRefusal(error) {
  const message = typeof error?.message === "string" ? error.message : "";
  const isCrash = /^Cannot (read|set|destructure|use|convert|create|assign)|is not (a function|a constructor|defined|iterable)|call stack|^Invalid (array|time|string)|^Class constructor/.test(message);
  return [!isCrash, String(error?.name ?? ""), message ? provisoLiteral(message.slice(0, 100).split("\n")[0]) : ""];
}

// eslint-disable-next-line no-unused-vars -- the tests that this file is appended to call it
async function provisoScout(name, body) {
  const [fs, vm] = typeof require === "function" ? [require("fs"), require("vm")] : [await import("fs"), await import("vm")];
  let notes = "";
  const note = (kind, first = "", second = "") => (notes += `${name}\t${kind}\t${first}\t${second}\n`);
  const thrown = (error) => {
    const [isMeant, kind, message] = provisoRefusal(error);
    note(isMeant ? "refused" : "crashed", kind, message);
  };
  const watch = (subject, value) => {
    try {
      provisoFacts(subject, value()).forEach((fact) => note("fact", ...fact));
    } catch {
      // What cannot be looked at is not asserted.
    }
  };
  try {
    // Only this can stop a loop that never ends.
    provisoScout.context = provisoScout.context || vm.createContext({});
    provisoScout.context.run = () => body({ note, thrown, watch });
    await vm.runInContext("run()", provisoScout.context, { timeout: 2000 });
    fs.appendFileSync(process.env.PROVISO_NOTES, note("done"));
  } catch {
    // A case whose set-up fails leaves no notes.
  }
}
