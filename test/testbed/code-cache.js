// Preloaded into the testbed's Node processes, which spend most of their short lives finding and compiling the same
// packages. Node 20 has no cache of its own for that.
const { createHash } = require("node:crypto");
const fs = require("node:fs");
const Module = require("node:module");
const path = require("node:path");
const v8 = require("node:v8");
const vm = require("node:vm");

const packages = path.resolve(__dirname, "../../node_modules") + path.sep;
const built = path.resolve(__dirname, "../../dist") + path.sep;
const isShared = (file) => [packages, built].some((directory) => file?.startsWith(directory));
// Cached code cannot call `import()`, and a `#!` line or an ES module cannot be wrapped in a function.
const NEEDS_NODE = /^#!|^(import|export)\b|^(?!\s*(\*|\/[/*])).*?\bimport\(/m;
// The one-file pack has both, but calls `import()` only where Node has taken it for an ES module.
const ONE_FILE = path.join(built, "replace-guard");
const SAVE_AFTER_QUIET_MS = 100;

/** One file for each entry point and each `npm install`. */
function cacheFile() {
  const installedAt = fs.statSync(path.join(packages, ".package-lock.json")).mtimeMs;
  const entry = isShared(process.argv[1]) ? process.argv[1] : "testbed";
  const key = createHash("sha256").update([packages, installedAt, process.version, entry].join()).digest("hex");
  return path.join(process.env.TESTBED_CODE_CACHE, key.slice(0, 16));
}

function install(file) {
  const cache = fs.existsSync(file) ? v8.deserialize(fs.readFileSync(file)) : { paths: new Map(), code: new Map() };
  const compiled = new Map();
  const flagsAtStart = v8.cachedDataVersionTag();

  // Plugins are killed without warning, so this cannot wait for the exit.
  const saving = setTimeout(() => {
    // V8 rejects code that was cached under other flags, so it would spoil the file for every other process.
    if (compiled.size === 0 || v8.cachedDataVersionTag() !== flagsAtStart) return;
    for (const [name, { script, builtAt }] of compiled)
      cache.code.set(name, { builtAt, data: script.createCachedData() });
    compiled.clear();
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(`${file}.${process.pid}`, v8.serialize(cache));
    fs.renameSync(`${file}.${process.pid}`, file);
  }, SAVE_AFTER_QUIET_MS).unref();

  const resolve = Module._resolveFilename;
  Module._resolveFilename = function (request, parent, isMain, options) {
    if (options || !parent?.filename?.startsWith(packages)) return resolve.apply(this, arguments);
    const key = `${parent.path}\0${request}`;
    if (cache.paths.has(key)) return cache.paths.get(key);
    const found = resolve.apply(this, arguments);
    if (found.startsWith(packages)) cache.paths.set(key, found);
    return found;
  };

  const compile = Module.prototype._compile;
  Module.prototype._compile = function (source, filename, format) {
    // V8 would take the code of an earlier build for any source of the same length.
    const builtAt = filename.startsWith(built) ? fs.statSync(filename).mtimeMs : 0;
    const known = cache.code.get(filename);
    const cachedData = known?.builtAt === builtAt ? known.data : undefined;
    const isPlain = () => isShared(filename) && format !== "module" && !NEEDS_NODE.test(source);
    if (!cachedData && filename !== ONE_FILE && !isPlain()) return compile.apply(this, arguments);
    const script = new vm.Script(Module.wrap(source.replace(/^#!/, "//")), { filename, cachedData });
    if (!cachedData || script.cachedDataRejected) {
      compiled.set(filename, { script, builtAt });
      saving.refresh();
    }
    const resolve = (request, options) => Module._resolveFilename(request, this, false, options);
    const require = Object.assign((id) => this.require(id), {
      resolve,
      main: process.mainModule,
      cache: Module._cache,
      extensions: Module._extensions,
    });
    return script.runInThisContext().call(this.exports, this.exports, require, this, filename, this.path);
  };
}

/** What the SDK loads in every program, but needs only to serialize a function, to trace or to run another CLI. */
const RARELY_USED = [
  [/closure.codePaths\.js$/, /^(@npmcli\/arborist|normalize-package-data|fdir|upath)$/],
  [/@pulumi.pulumi./, /typescript-shim$/],
  [/@pulumi.pulumi.index\.js$/, /^\.\/automation$/],
  [/run.tracing\.js$/, /^@opentelemetry\/(?!api$)/],
  [/run.run\.js$/, /^(ini|semver)$/],
];

/** What the SDK does in every program, for the sake of error messages that these programs do not need. */
const STUBS = new Map([
  // It takes several stack traces for each resource. Mapping its own frames is slow, and JavaScript needs no map.
  ...(process.env.PULUMI_NODEJS_TYPESCRIPT ? [] : [["source-map-support/register", {}]]),
  // It attaches a debugger, which then hashes every script. Serializing a function attaches one anyway.
  ["../../runtime/closure/v8Hooks", { isInitializedAsync: async () => {} }],
]);

function spareWork() {
  const load = Module._load;
  Module._load = function (request, parent) {
    if (STUBS.has(request)) return STUBS.get(request);
    const real = () => load.apply(this, arguments);
    if (!RARELY_USED.some(([from, name]) => name.test(request) && from.test(parent.filename))) return real();
    // Compiled TypeScript copies the keys of a module that does not say that it is an ES module.
    const get = (_, key) => key === "__esModule" || (key === "default" ? (real().default ?? real()) : real()[key]);
    return new Proxy({}, { get });
  };
}

if (process.env.TESTBED_CODE_CACHE) {
  spareWork();
  install(cacheFile());
}
