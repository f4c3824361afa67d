// The gRPC plumbing of a Pulumi plugin. It loads only generated code, because all of the SDK takes a second.
const grpc = require("@grpc/grpc-js");
const { createRequire } = require("node:module");
const { promisify } = require("node:util");

const requireFromSdk = createRequire(require.resolve("@pulumi/pulumi/proto/plugin_pb"));
const { Empty } = requireFromSdk("google-protobuf/google/protobuf/empty_pb");
const { Struct } = requireFromSdk("google-protobuf/google/protobuf/struct_pb");
const { PluginInfo } = requireFromSdk("./plugin_pb");

const decode = (struct) => struct?.toJavaScript() ?? {};
const encode = (value) => Struct.fromJavaScript(value);

/** Turns `request => response` into a gRPC handler. */
const unary = (answer) => async (call, respond) => {
  try {
    respond(null, await answer(call.request));
  } catch (error) {
    respond({ code: error.code ?? grpc.status.UNKNOWN, details: error.message });
  }
};

function unimplemented() {
  throw Object.assign(new Error("not implemented"), { code: grpc.status.UNIMPLEMENTED });
}

/** Listens on loopback. */
async function listen(service, handlers) {
  const server = new grpc.Server({ "grpc.max_receive_message_length": -1, "grpc.enable_channelz": 0 });
  server.addService(service, handlers);
  const port = await promisify(server.bindAsync).call(server, "127.0.0.1:0", grpc.ServerCredentials.createInsecure());
  return { port, stop: () => server.forceShutdown() };
}

/** Prints the port, as the plugin protocol asks. */
const serve = async (service, handlers) => console.log((await listen(service, handlers)).port);

/** The CLI holds a plugin's input open, so the end of it means that the CLI was killed. */
function exitWithCli() {
  process.stdin.on("end", () => process.exit()).resume();
}

module.exports = { Empty, PluginInfo, decode, encode, exitWithCli, listen, serve, unary, unimplemented };
