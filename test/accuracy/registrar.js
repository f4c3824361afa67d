// Registers a generated program's resources. Each waits for the one before it, so that the engine meets them in the same
// order in every run.
const { Resource } = require("@pulumi/pulumi/resource");

// No step depends on the SDK's debug log or stack traces, which take most of the time of a large program.
require("@pulumi/pulumi/log").debug = () => Promise.resolve();
Resource.stackTrace = () => [];
Error.stackTraceLimit = 0;

module.exports = async (specs, add) => {
  for (const spec of specs) await new Promise((resolve) => add(spec).urn.apply(resolve));
};
