// A type that the catalogue lacks, guarded by its own flag: the Terraform AWS provider against moto.
import assert from "node:assert/strict";
import { catalogueEntry } from "../../lib/guard/catalogue";
import { assertPassed, findingOn, findingsOn } from "../testbed/expect";
import { startMoto } from "../testbed/real/moto";
import { Servers } from "../testbed/real/server";
import { realStack } from "../testbed/real/stack";
import type { ResourceSpec } from "../testbed/resources";
import type { TestStack } from "../testbed/stack";
import { aws, awsProvider } from "./support/aws";

const firewall = aws("NetworkfirewallFirewall", (name) => ({
  name,
  firewallPolicyArn: "arn:aws:network-firewall:us-east-1:123456789012:firewall-policy/shop",
  vpcId: "vpc-12345678",
  subnetMappings: [{ subnetId: "subnet-12345678" }],
}));
const edge = firewall("edge", { deleteProtection: true });
const scratch = aws("IamUser")("scratch");

describe("a network firewall with deletion protection", () => {
  let servers: Servers, stack: TestStack, provider: ResourceSpec;

  before(async () => {
    assert.equal(catalogueEntry(edge.type), undefined);
    servers = new Servers();
    provider = awsProvider(await startMoto(servers));
    stack = await realStack("terraform-provider");
    assertPassed(await stack.program([provider, edge, scratch]).up({ pack: false }));
  });
  after(async () => {
    stack?.dispose();
    await servers.stop();
  });

  it("is not deleted, while the pack has nothing to say of another unlisted type", async () => {
    const run = await stack.program([provider]).up();
    assert.notEqual(run.code, 0, run.output);
    assert.match(findingOn(run, "edge", "no-guarded-delete"), /deletion protection is on \(deleteProtection\)/);
    assert.deepEqual([findingsOn(run, "scratch"), run.deleted], [[], []]);
  });

  it("gets a warning when the flag is switched off", async () => {
    const run = await stack.program([provider, firewall("edge", { deleteProtection: false }), scratch]).preview();
    assertPassed(run);
    assert.match(findingOn(run, "edge", "no-weakened-protection", "advisory"), /Nothing else guards it/);
  });
});
