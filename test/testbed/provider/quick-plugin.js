// Starting Node for each provider took a fifth of the tests' time. So the plugin can be a shell script, which has a thread
// of the test's own process serve a new provider for as long as that script lives.
const { createServer } = require("node:net");
const { createInterface } = require("node:readline");
const { serverThread } = require("../server-thread");

const NEEDS_PROCESS = "process";

async function answer(socket, line) {
  const { faultOf, startProvider } = require(".");
  const { settings, isPacks, pid } = JSON.parse(line);
  // A provider that is to crash or hang must do so in a process of its own.
  if (faultOf(settings, isPacks)) return socket.end(`${NEEDS_PROCESS}\n`);
  const { port, stop } = await startProvider(settings, isPacks, pid);
  if (socket.destroyed) return stop();
  socket.on("close", stop).write(`${port}\n`);
}

exports.providerThreadPort = serverThread(__filename, () =>
  createServer((socket) => {
    // Either happens only once the plugin has been killed, or its stack disposed of.
    const hangUp = () => socket.destroy();
    createInterface({ input: socket.on("error", hangUp) })
      .on("error", hangUp)
      .once("line", (line) => answer(socket, line).catch(hangUp));
  }),
);

const shellWord = (text) => `'${text.replaceAll("'", "'\\''")}'`;

/** The text of the plugin. `inNode` is the file that runs the same provider as a Node process. */
exports.quickPlugin = (threadPort, settings, inNode) => `#!/usr/bin/env bash
[ "$REPLACE_GUARD_CHILD" = 1 ] && isPacks=true || isPacks=false
exec 3<>/dev/tcp/127.0.0.1/${threadPort}
printf '{"settings":%s,"isPacks":%s,"pid":%s}\\n' ${shellWord(JSON.stringify(settings))} $isPacks $$ >&3
read -r port <&3 || exit 1
[ "$port" = ${NEEDS_PROCESS} ] && exec node ${shellWord(inNode)} "$@" 3<&-
echo "$port"
# Like the Node process, the pack's copy stays until it is killed, and the engine's until its input ends.
if $isPacks; then read -r _ <&3; else read -r _; fi
`;
