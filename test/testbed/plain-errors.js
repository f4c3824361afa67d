// Preloaded into programs. The SDK prints an uncaught error in colour, and Node 20.20 then loops for ever on a stack
// frame such as `node_modules/@pulumi/resource.ts`, which is what the SDK's source maps make of its own files.
const util = require("node:util");

util.inspect = new Proxy(util.inspect, {
  apply: (inspect, self, args) => (args[0] instanceof Error && args[1]?.colors ? inspect(args[0]) : inspect(...args)),
});
