const pulumi = require("@pulumi/pulumi");

const fixed = process.env.STEP === "fixed";
const outputsOf = (inputs) => ({ ...(fixed ? inputs : {}), url: "https://chat.example/alerts" });

const provider = {
  create: async (inputs) => ({ id: `channel-${Date.now()}`, outs: outputsOf(inputs) }),
  update: async (id, olds, news) => ({ outs: outputsOf(news) }),
  // `olds` are the old outputs. Without `name` among them, this comparison never finds it equal.
  diff: async (id, olds, news) => {
    const changes = olds.name !== news.name;
    const isUnrecorded = fixed && olds.name === undefined;
    return { changes, replaces: changes && !isUnrecorded ? ["name"] : [] };
  },
  // A chat channel can only be archived, and its name stays taken.
  delete: async () => {},
};

class Channel extends pulumi.dynamic.Resource {}

new Channel(provider, "alerts", { name: "alerts" });
