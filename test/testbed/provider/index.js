// A resource provider for any package. It follows a script, and logs who calls it.
const fs = require("node:fs");
const { ResourceProviderService } = require("@pulumi/pulumi/proto/provider_grpc_pb");
const { exitWithCli, serve, unary, unimplemented } = require("../rpc");
const faults = require("./faults");
const { providerMethods } = require("./methods");
const { Store } = require("./store");

function readScript(file, { name, version }) {
  const script = JSON.parse(fs.readFileSync(file, "utf8"));
  const layers = [script, script.packages?.[name], script.versions?.[version]];
  return Object.assign({}, ...layers, { types: Object.assign({}, ...layers.map((layer) => layer?.types)) });
}

module.exports = async function start({ plugin, scriptFile, callsFile, storeDir }) {
  const by = process.env.REPLACE_GUARD_CHILD === "1" ? "pack" : "engine";
  const log = (method, request) => {
    const call = {
      by,
      method,
      urn: request?.getUrn?.(),
      id: request?.getId?.(),
      preview: request?.getPreview?.(),
      pid: process.pid,
    };
    fs.appendFileSync(callsFile, `${JSON.stringify({ ...call, package: plugin.name, version: plugin.version })}\n`);
  };
  const script = readScript(scriptFile, plugin);
  const fault = by === "pack" && script.fault ? faults[script.fault] : {};

  log("Start");
  // The pack's copies never leave of their own accord, or they would hide a pack that forgets them.
  if (by === "engine") exitWithCli();
  await fault.start?.();

  const methods = providerMethods({ plugin, script, fault, store: new Store(storeDir) });
  if (script.terraformModule) Object.assign(methods, require("./module").moduleMethods({ script, log }));
  const handlers = {};
  for (const [name, { path, responseStream }] of Object.entries(ResourceProviderService)) {
    if (responseStream) continue;
    handlers[name] = unary((request) => {
      log(path.split("/").at(-1), request);
      return (methods[name] ?? unimplemented)(request);
    });
  }
  serve(ResourceProviderService, handlers);
};
