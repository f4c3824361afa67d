// The gRPC plumbing of a Pulumi plugin. It loads only generated code, because all of the SDK takes a second.
const grpc = require("@grpc/grpc-js");
const { createRequire } = require("node:module");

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

/** Listens on loopback, and prints the port as the plugin protocol asks. */
function serve(service, handlers) {
  const server = new grpc.Server({ "grpc.max_receive_message_length": -1 });
  server.addService(service, handlers);
  server.bindAsync("127.0.0.1:0", grpc.ServerCredentials.createInsecure(), (error, port) => {
    if (error) throw error;
    console.log(port);
  });
}

/** The CLI holds a plugin's input open, so the end of it means that the CLI was killed. */
function exitWithCli() {
  process.stdin.on("end", () => process.exit()).resume();
}

module.exports = { Empty, PluginInfo, decode, encode, exitWithCli, serve, unary, unimplemented };
