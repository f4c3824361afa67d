// A resource provider for any package. It follows a script, and logs who calls it.
const fs = require("node:fs");
const { ResourceProviderService } = require("@pulumi/pulumi/proto/provider_grpc_pb");
const { exitWithCli, listen, unary, unimplemented } = require("../rpc");
const faults = require("./faults");
const { providerMethods } = require("./methods");
const { Store } = require("./store");

function readScript(file, { name, version }) {
  const script = JSON.parse(fs.readFileSync(file, "utf8"));
  const layers = [script, script.packages?.[name], script.versions?.[version]];
  return Object.assign({}, ...layers, { types: Object.assign({}, ...layers.map((layer) => layer?.types)) });
}

/** Serves `methods`, and tells `onCall` of each request. */
function serveMethods(methods, onCall) {
  const handlers = {};
  for (const [name, { path, responseStream }] of Object.entries(ResourceProviderService)) {
    if (responseStream) continue;
    handlers[name] = unary((request) => {
      onCall(path.split("/").at(-1), request);
      return (methods[name] ?? unimplemented)(request);
    });
  }
  return listen(ResourceProviderService, handlers);
}

/** `isPacks` says whether the pack started this copy of the provider, and not the engine. */
const faultOf = ({ plugin, scriptFile }, isPacks) =>
  isPacks ? faults[readScript(scriptFile, plugin).fault] : undefined;

async function startProvider(settings, isPacks, pid) {
  const { plugin, scriptFile, callsFile, storeDir } = settings;
  const log = (method, request) => {
    const call = {
      by: isPacks ? "pack" : "engine",
      method,
      urn: request?.getUrn?.(),
      id: request?.getId?.(),
      preview: request?.getPreview?.(),
      pid,
    };
    fs.appendFileSync(callsFile, `${JSON.stringify({ ...call, package: plugin.name, version: plugin.version })}\n`);
  };
  const script = readScript(scriptFile, plugin);
  const fault = faultOf(settings, isPacks) ?? {};

  log("Start");
  await fault.start?.();
  const methods = providerMethods({ plugin, script, fault, store: new Store(storeDir) });
  if (script.terraformModule) Object.assign(methods, require("./module").moduleMethods({ script, log }));
  return serveMethods(methods, log);
}

async function runAsPlugin(settings) {
  const isPacks = process.env.REPLACE_GUARD_CHILD === "1";
  // The pack's copies never leave of their own accord, or they would hide a pack that forgets them.
  if (!isPacks) exitWithCli();
  console.log((await startProvider(settings, isPacks, process.pid)).port);
}

module.exports = { faultOf, runAsPlugin, serveMethods, startProvider };
