// Where dist/replace-guard starts. It is the pack when the engine runs it, and otherwise the command.

/** The engine's buildPluginArguments: flags for logging and tracing, if any, and then the engine's own address. */
const ENGINE_ARGUMENTS = /^((--logtostderr|-v=\d+|--tracing \S+) )*(127\.0\.0\.1|localhost|\[::1\]):\d+$/;

if (ENGINE_ARGUMENTS.test(process.argv.slice(2).join(" "))) {
  void import("./analyzer/serve.js").then(({ servePack }) => servePack());
} else {
  void import("./cli/main.js");
}
