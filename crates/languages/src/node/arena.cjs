// Runs the scripts of a search, and is what the probes in the instrumented file report to.
/* global provisoFacts, provisoRefusal */
const vm = require("node:vm");

// A script ends after this many probes, so that most endless loops are stopped in the same place on every run.
const FUEL = 30000;
const MILLISECONDS = 120;
const MAX_KEPT_OBJECTS = 4000;
const REPEATS = 5;
const DANGERS = {
  "node:fs": "appendFile chmod chown copyFile cp link mkdir mkdtemp rename rm rmdir symlink truncate unlink utimes writeFile createWriteStream",
  "node:child_process": "exec execFile fork spawn",
};

const realTime = Date.now;
const scope = {};
const seenShapes = new Map();
const kept = new Map();
const context = vm.createContext({});
const { setTimeout: later, clearTimeout: cancel } = require("node:timers");
let [newShapes, modules, timers, held] = [{}, [], [], new Map()];
let [distances, operands, touched, fuel, isSpoilt, isRunning, chance] = [[], [], [], Infinity, false, false, 1];

function spoil() {
  isSpoilt = true;
  throw new Error("stopped by the search");
}

function note(goal, distance, a, b) {
  if (distances[goal] === Infinity) touched.push(goal);
  if (!(distance < distances[goal])) return;
  distances[goal] = distance;
  if (distance > 0) operands[goal] = [a, b];
}

function went(goal, result, distance, a, b) {
  if (--fuel < 0) spoil();
  note(result ? goal : goal + 1, 0);
  note(result ? goal + 1 : goal, distance < 1e300 ? Math.max(distance, 1e-9) : 1e300, a, b);
}

function magnitude(value) {
  if (typeof value === "number" || typeof value === "bigint") return Number(value);
  return Object.prototype.toString.call(value) === "[object Date]" ? value.getTime() : NaN;
}

function gap(a, b) {
  if (typeof a !== "string" || typeof b !== "string") return Math.abs(magnitude(a) - magnitude(b));
  let distance = Math.abs(a.length - b.length);
  for (let at = Math.min(a.length, b.length, 40); at--; ) distance += a[at] === b[at] ? 0 : 0.5;
  return distance;
}

const SIGNS = {
  "<": (a, b) => a < b, "<=": (a, b) => a <= b, ">": (a, b) => a > b, ">=": (a, b) => a >= b, in: (a, b) => a in b,
  "==": (a, b) => a == b, "!=": (a, b) => a != b, "===": (a, b) => a === b, "!==": (a, b) => a !== b,
};

globalThis._proviso_ = {
  reach(goal) {
    if (--fuel < 0) spoil();
    note(goal, 0);
    return true;
  },
  test(goal, value) {
    went(goal, value, typeof value === "number" && value ? Math.abs(value) : 1, value, 0);
    return value;
  },
  given(goal, value) {
    went(goal, value !== undefined && value !== null, 1);
    return value;
  },
  compare(goal, a, sign, b) {
    const [result, distance] = [SIGNS[sign](a, b), gap(a, b)];
    went(goal, result, distance === 0 ? 0.5 : distance, a, b);
    if (sign[0] === "<" || sign[0] === ">") note(goal + 2, distance < 1e300 ? distance : 1e300, a, b);
    return result;
  },
  hold(key, value) {
    held.set(key, value);
    return value;
  },
  match(goal, key, label) {
    went(goal, held.get(key) === label, gap(held.get(key), label) || 1, held.get(key), label);
    return label;
  },
  sides(goal, a, b) {
    if (gap(a, b) > 0) went(goal, a < b, gap(a, b), a, b);
    return [a, b];
  },
  module(all, changing, assign) {
    modules.push({ all, restore: () => assign(changing) });
  },
};

// Remembers the objects that modules hold, so that what a script does to them can be undone.
function keep(value, depth) {
  const isObject = typeof value === "function" || (typeof value === "object" && value !== null);
  if (!isObject || depth > 4 || kept.has(value) || kept.size > MAX_KEPT_OBJECTS || value === globalThis || ArrayBuffer.isView(value)) return;
  const own = Object.entries(Object.getOwnPropertyDescriptors(value)).filter(([, it]) => it.enumerable);
  const entries = /Map|Set/.test(Object.prototype.toString.call(value)) && value.size >= 0 ? [...value.entries()] : null;
  kept.set(value, { keys: new Set(own.map(([key]) => key)), values: own.filter(([, it]) => it.writable).map(([key, it]) => [key, it.value]), entries });
  own.forEach(([, it]) => keep(it.value, depth + 1));
}

function reset() {
  modules.forEach((it) => it.restore());
  for (const [object, { keys, values, entries }] of kept) {
    for (const key in object) if (!keys.has(key)) Reflect.deleteProperty(object, key);
    for (const [key, value] of values) if (object[key] !== value) Reflect.set(object, key, value);
    if (Array.isArray(object) && object.length > keys.size) Reflect.set(object, "length", keys.size);
    if (entries) {
      object.clear();
      entries.forEach(([key, value]) => (object.add ? object.add(value) : object.set(key, value)));
    }
  }
  timers.splice(0).forEach((timer) => clearTimeout(timer));
}

function begin(seed) {
  reset();
  touched.splice(0).forEach((goal) => (distances[goal] = Infinity));
  [fuel, isSpoilt, isRunning, chance] = [FUEL, false, true, seed];
}

function end() {
  [fuel, isRunning] = [Infinity, false];
  const plain = (it) => (typeof it === "string" ? (it.length <= 40 && /^[ -~]*$/.test(it) ? it : null) : magnitude(it));
  const misses = touched.filter((goal) => distances[goal] > 0).map((goal) => [goal, distances[goal], ...operands[goal].map(plain)]);
  return isSpoilt ? null : [touched.filter((goal) => distances[goal] === 0), misses];
}

function reflect(name, routine, owner = "") {
  const source = Function.prototype.toString.call(routine);
  const list = (/^class\b/.test(source) ? /\bconstructor\s*\(([^)]*)/.exec(source) : /^[^(]*?(?:\(([^)]*)|(\w+)\s*=>)/.exec(source)) ?? [];
  const names = (list[1] ?? list[2] ?? "").replace(/[{[(][^}\])]*[}\])]/g, "options").split(",").filter((it) => it.trim());
  const parameters = names.map((it) => [/[\w$]+/.exec(it)?.[0] ?? "value", it.includes("="), "never"]);
  const isClass = /^class\b/.test(source) || (/^[A-Z]/.test(name) && Boolean(routine.prototype));
  const marks = { v: /\barguments\b(?!\.length > \d|\[\d)/.test(source) || /\.\.\./.test(list[1] ?? ""), i: source.includes("_proviso_"), o: !owner && !isClass && /\bthis\b/.test(source) };
  const makes = isClass && !owner ? shapeOf(routine.prototype, 0, routine) : null;
  return { name, owner, parameters, marks: Object.keys(marks).filter((it) => marks[it]).join(""), makes };
}

function methodsOf(start, last) {
  const methods = new Map();
  for (let level = start; level && !last(level); level = Object.getPrototypeOf(level)) {
    const owner = (Object.hasOwn(level, "constructor") && level.constructor?.name) || "object";
    for (const [name, { value, get }] of Object.entries(Object.getOwnPropertyDescriptors(level))) {
      if (methods.has(name) || name === "constructor" || !/^[A-Za-z$][\w$]*$/.test(name) || typeof (value ?? get) !== "function") continue;
      const method = reflect(name, value ?? get, owner);
      methods.set(name, get ? { ...method, marks: `${method.marks}p` } : method);
    }
  }
  return [...methods.values()];
}

// The name of a value's shape. It is described the first time that it is seen.
function shapeOf(value, depth = 0, made = undefined) {
  if (typeof value !== "object" || value === null) return value === null || value === undefined ? "nothing" : typeof value;
  const tag = Object.prototype.toString.call(value).slice(8, -1);
  if (Array.isArray(value) && depth < 3 && typeof value[0] === "object" && value[0]) {
    const item = shapeOf(value[0], depth + 1);
    if (!seenShapes.has(`[${item}]`)) seenShapes.set(`[${item}]`, (newShapes[`[${item}]`] = { bases: ["Array"], members: [["0", item]], methods: [] }));
    return `[${item}]`;
  }
  if (tag !== "Object" && tag !== "Error") return tag;
  const className = (made ?? Object.getPrototypeOf(value)?.constructor)?.name ?? "Object";
  const keys = Object.keys(value).filter((it) => /^[A-Za-z$][\w$]*$/.test(it));
  const name = className === "Object" ? `{${keys.slice(0, 12).sort()}}` : className;
  const known = seenShapes.get(name);
  if ((known && (made || !known.isBare)) || seenShapes.size > 3000 || depth > 3) return name;
  const shape = { bases: [], members: [], methods: methodsOf(value, (it) => Object.getPrototypeOf(it) === null && it !== value), isBare: Boolean(made) };
  seenShapes.set(name, (newShapes[name] = shape));
  for (let level = Object.getPrototypeOf(value); level; level = Object.getPrototypeOf(level)) shape.bases.push(String(level.constructor?.name));
  const fields = keys.slice(0, 24).map((key) => [key, Object.getOwnPropertyDescriptor(value, key).value]);
  shape.members = made ? [] : fields.map(([key, member]) => [key, shapeOf(member, depth + 1)]);
  return name;
}

// Calls `watcher` after each step, and says whether the script came to its end.
async function execute(program, seed, watcher) {
  const [imports, steps] = JSON.parse(program);
  const names = [...new Set(steps.flatMap(([own, , isStatement]) => (isStatement ? [] : own)))];
  const step = ([[name = "$value"], text, isStatement, needs], at) => {
    const value = `${name} = (${text}); if (typeof ${name}?.then === "function") { $awaited[${at}] = true; ${name} = await ${name}; }`;
    const work = `try { ${isStatement ? `${text}\n;$value = undefined;` : value} $done[${at}] = true; $watch(${at}, ${isStatement ? "$value" : name}); } catch (error) { $watch(${at}, error, true); }`;
    return needs.length ? `if (${needs.map((it) => `$done[${it}]`).join(" && ")}) ${work}` : work;
  };
  const body = `"use strict"; const {${imports}} = $scope, $done = []; let ${[...names, "$value"]};
    return (async () => { ${steps.map(step).join("\n")}\n$end(); })();`;
  let [isOver, timer] = [false, undefined];
  const awaited = [];
  begin(seed);
  try {
    context.run = () => new Function("$scope", "$watch", "$awaited", "$end", body)(scope, (at, ...rest) => watcher(at, Boolean(awaited[at]), ...rest), awaited, () => (isOver = true));
    const running = RUN.runInContext(context, { timeout: MILLISECONDS });
    if (!isOver) await Promise.race([running, new Promise((resolve) => (timer = later(resolve, MILLISECONDS)))]);
  } catch {
    // It does not parse, or it ran out of time.
  }
  cancel(timer);
  return [isOver ? end() : (end(), null), steps];
}
const RUN = new vm.Script("run()");

async function run(program, mayRepeat = true) {
  const [start, used] = [realTime(), process.cpuUsage()];
  let [endings, before] = [[], FUEL];
  const [trace, steps] = await execute(program, 1, (at, _, value, threw) => {
    const missing = threw && /reading '([\w$]+)'|\.([\w$]+) is not a function|property '([\w$]+)' of/.exec(value?.message);
    endings[at] = threw ? [provisoRefusal(value)[0] ? "r" : "c", fuel < before, missing?.slice(1).find(Boolean) ?? ""] : ["g", fuel < before, shapeOf(value)];
    before = fuel;
  });
  // A busy machine must not change where a search goes, so a script that timed out while kept waiting has another turn.
  const isStarved = () => realTime() - start >= MILLISECONDS && process.cpuUsage(used).user < MILLISECONDS * 500;
  if (!trace && mayRepeat && isStarved()) return run(program, false);
  return trace && [trace, steps.map((_, at) => endings[at] ?? ["s", false, ""])];
}

async function observe(program) {
  const sightings = [];
  const factsOf = (name, value) => {
    try {
      const facts = name ? provisoFacts(name, value) : [];
      return facts.length || !name ? facts : [[`typeof ${name}`, JSON.stringify(typeof value)]];
    } catch {
      return [];
    }
  };
  for (let seed = 1; seed <= REPEATS; seed++) {
    const [seen, values, steps] = [[], [], JSON.parse(program)[1]];
    const [trace] = await execute(program, seed * 7919 + (Date.now() % 1000), (at, isAwaited, value, threw) => {
      const [[name], , isStatement] = steps[at];
      const [isMeant, kind, message] = threw ? provisoRefusal(value) : [];
      values[at] = [threw || isStatement ? "" : name, value];
      seen[at] = [isAwaited, threw ? [kind, isMeant ? message : ""] : null, factsOf(...values[at])];
    });
    if (!trace || steps.some((_, at) => !seen[at])) return null;
    const isNew = (at) => ([subject, literal]) => !seen[at][2].some((it) => it[0] === subject && it[1] === literal);
    sightings.push([seen, values.flatMap((it, at) => factsOf(...it).filter(isNew(at)))]);
  }
  return sightings;
}

// Nothing that a script does may outlast it: no file, no process, no timer and no end of this one.
function open(goals) {
  [distances, operands] = [new Array(goals).fill(Infinity), new Array(goals)];
  const guard = (owner, name) => {
    const real = owner[name];
    if (typeof real === "function") Reflect.set(owner, name, Object.assign(function (...given) { return isRunning ? spoil() : real.apply(this, given); }, real));
  };
  for (const [module, names] of Object.entries(DANGERS)) {
    for (const name of names.split(" ")) [name, `${name}Sync`].forEach((it) => [require(module), require(module).promises ?? {}].forEach((owner) => guard(owner, it)));
  }
  const real = vm.runInThisContext("process");
  for (const owner of new Set([process, real])) ["exit", "abort", "kill", "chdir"].forEach((name) => guard(owner, name));
  for (const event of ["unhandledRejection", "uncaughtException"]) real.removeAllListeners(event).on(event, () => {});
  for (const name of ["log", "info", "warn", "error", "debug", "trace"]) console[name] = () => {};
  for (const name of ["setTimeout", "setInterval"]) {
    const start = globalThis[name];
    globalThis[name] = Object.assign((...given) => (isRunning ? timers[timers.push(start(...given)) - 1] : start(...given)), start);
  }
  Math.random = () => (chance = (chance * 48271) % 2147483647) / 2147483647;
  return null;
}

async function exportsOf(address, load) {
  const module = await load(address);
  const isWhole = typeof module === "function" || (module?.constructor?.name ?? "Object") !== "Object";
  const nameOf = (value) => (typeof value === "function" && /^[A-Za-z][\w$]*$/.test(value.name) && value.name !== "default" ? value.name : "");
  return isWhole ? [[null, nameOf(module)]] : Object.keys(module).filter((it) => /^[A-Za-z$][\w$]*$/.test(it)).map((key) => [key, key === "default" ? nameOf(module.default) : key]);
}

async function bind([local, address, member], load) {
  try {
    const module = await load(address);
    const value = member === null || (member === "default" && !("default" in Object(module))) ? module : module[member];
    scope[local] = value;
    if (address.startsWith("/")) [value, ...modules.flatMap((it) => it.all)].forEach((it) => keep(it, 0));
    if (typeof value !== "function") return [[], shapeOf(value)];
    const statics = methodsOf(value, (it) => it === Function.prototype || typeof it !== "function").filter((it) => !it.marks.includes("p"));
    return [[reflect(value.name && value.name !== "default" ? value.name : local, value), ...statics.map((it) => ({ ...it, owner: "" }))], "function"];
  } catch {
    return null;
  }
}

async function each(items, work) {
  const answers = [];
  for (const item of items) answers.push(await work(item));
  return answers;
}

exports.probe = async ([request], load) => {
  const [verb, given] = JSON.parse(request);
  const verbs = {
    open: () => open(given),
    exports: () => exportsOf(given, load),
    bind: () => each(given, (it) => bind(it, load)),
    run: () => each(given, run),
    observe: () => each(given, observe),
    begin: () => (begin(1), (isRunning = false), null),
    end,
  };
  const answer = await verbs[verb]();
  const shapes = newShapes;
  newShapes = {};
  return ["returned", JSON.stringify({ answer, shapes })];
};
