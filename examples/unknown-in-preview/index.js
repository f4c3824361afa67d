const pulumi = require("@pulumi/pulumi");

/** A stand-in for a cloud, which names each resource. A change to the input `key` forces a replace. */
const replacingOn = (key) => ({
  create: async (inputs) => ({ id: `id-${Date.now()}`, outs: { ...inputs, name: `name-${Date.now()}` } }),
  update: async (id, olds, news) => ({ outs: { ...news, name: olds.name } }),
  diff: async (id, olds, news) => ({
    changes: olds[key] !== news[key] || olds.owner !== news.owner,
    replaces: olds[key] !== news[key] ? [key] : [],
  }),
});

class Resource extends pulumi.dynamic.Resource {}

const owner = process.env.STEP === "tagged" ? "payments" : "nobody";
const group = new Resource(replacingOn("location"), "group", { location: "uksouth", owner, name: undefined });

// While the group is being updated, a preview does not know its name, although that will not change.
new Resource(replacingOn("resourceGroupName"), "storage", { resourceGroupName: group.name });
