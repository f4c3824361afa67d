// Preloaded into generated programs. It drops the SDK's debug log and stack traces, on which no step depends and which
// take most of the time of a program with hundreds of resources.
const { Resource } = require("@pulumi/pulumi/resource");

require("@pulumi/pulumi/log").debug = () => Promise.resolve();
Resource.stackTrace = () => [];
Error.stackTraceLimit = 0;
