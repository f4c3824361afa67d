// Stands in for the language hosts of Python and Go. It starts a program, and does nothing else.
// Python needs the runtime option `virtualenv`. Go runs the option `binary`, or else the source.
const { spawn } = require("node:child_process");
const { once } = require("node:events");
const path = require("node:path");
const { LanguageRuntimeService } = require("@pulumi/pulumi/proto/language_grpc_pb");
const proto = require("@pulumi/pulumi/proto/language_pb");
const { Empty, PluginInfo, exitWithCli, serve, unary } = require("./rpc");

async function run(request) {
  const info = request.getInfo();
  const { binary, virtualenv } = info.getOptions().toJavaScript();
  const [command, ...args] = virtualenv
    ? [path.join(virtualenv, "bin", "python"), path.join(__dirname, "run-python.py")]
    : binary
      ? [path.resolve(info.getRootDirectory(), binary)]
      : ["go", "run", "-ldflags=-s -w", "."];
  const env = {
    ...process.env,
    PULUMI_MONITOR: request.getMonitorAddress(),
    PULUMI_ENGINE: process.argv.at(-1),
    PULUMI_ORGANIZATION: request.getOrganization(),
    PULUMI_PROJECT: request.getProject(),
    PULUMI_STACK: request.getStack(),
    PULUMI_DRY_RUN: String(request.getDryrun()),
  };
  const program = spawn(command, args, { env, cwd: info.getProgramDirectory(), stdio: ["ignore", 1, 2] });
  const [code] = await once(program, "exit");
  return new proto.RunResponse().setError(code === 0 ? "" : `Program exited with non-zero exit code: ${code}`);
}

exitWithCli();
serve(LanguageRuntimeService, {
  run: unary(run),
  cancel: unary(() => new Empty()),
  getPluginInfo: unary(() => new PluginInfo()),
  getRequiredPlugins: unary(() => new proto.GetRequiredPluginsResponse()),
});
