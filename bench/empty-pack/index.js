// The least that a policy pack can cost: one resource policy and one stack policy that do nothing.
const { PolicyPack } = require("@pulumi/policy");

new PolicyPack("empty", {
  policies: [
    { name: "resource", description: "Does nothing.", validateResource() {} },
    { name: "stack", description: "Does nothing.", validateStack() {} },
  ],
});
