const pulumi = require("@pulumi/pulumi");

// Like many real providers, this one compares text exactly, although its cloud ignores case.
const provider = {
  create: async (inputs) => ({ id: `server-${Date.now()}`, outs: inputs }),
  diff: async (id, olds, news) => {
    const replaces = ["location", "administratorLogin"].filter((key) => olds[key] !== news[key]);
    return { changes: replaces.length > 0, replaces };
  },
};

class Server extends pulumi.dynamic.Resource {}

const step = process.env.STEP;
new Server(
  provider,
  "server",
  { location: step ? "uksouth" : "UKSouth", administratorLogin: "admin" },
  { ignoreChanges: step === "fixed" ? ["location"] : [] },
);
