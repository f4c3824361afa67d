// Stands in for the language hosts of Python and Go, which no package registry carries. It runs the project's `command`
// option with the variables that Pulumi's Go SDK reads.
const { spawn } = require("node:child_process");
const { once } = require("node:events");
const { LanguageRuntimeService } = require("@pulumi/pulumi/proto/language_grpc_pb");
const proto = require("@pulumi/pulumi/proto/language_pb");
const { Empty, PluginInfo, exitWithCli, serve, unary } = require("../../testbed/rpc");

async function run(request) {
  const info = request.getInfo();
  const [command, ...args] = info.getOptions().toJavaScript().command;
  const env = {
    ...process.env,
    PULUMI_PROJECT: request.getProject(),
    PULUMI_STACK: request.getStack(),
    PULUMI_DRY_RUN: request.getDryrun(),
    PULUMI_MONITOR: request.getMonitorAddress(),
    PULUMI_ENGINE: process.argv.at(-1),
  };
  const program = spawn(command, args, { env, cwd: request.getPwd(), stdio: ["ignore", "inherit", "inherit"] });
  process.on("exit", () => program.kill("SIGKILL"));
  const [code] = await once(program, "exit");
  return new proto.RunResponse().setError(code === 0 ? "" : `The program exited with ${code}.`);
}

exitWithCli();
serve(LanguageRuntimeService, {
  run: unary(run),
  cancel: unary(() => new Empty()),
  getPluginInfo: unary(() => new PluginInfo()),
  getRequiredPlugins: unary(() => new proto.GetRequiredPluginsResponse()),
  getProgramDependencies: unary(() => new proto.GetProgramDependenciesResponse()),
});
