// A resource whose name begins with "quiet" must never be reported. Every other is an unstable pattern.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import * as pulumi from "@pulumi/pulumi";

const version = "1.0.0";
class Resource extends pulumi.CustomResource {
  declare readonly name: pulumi.Output<string>;
}
const make = (type: string, name: string, inputs: pulumi.Inputs) => new Resource(type, name, inputs, { version });

/** The provider answers with four ids in a random order. */
const lookUp = () => pulumi.runtime.invoke("acme:index:getSubnets", {}, { version }).then(({ ids }) => ids as string[]);
const slowly = (host: string) => sleep(Math.random() * 100, host);
const HOSTS = ["alpha", "bravo", "charlie"];

const arrived: string[] = [];
const all = Promise.all(HOSTS.map(async (host) => arrived.push(await slowly(host))));
make("acme:index:Pool", "promises-as-they-finish", { hosts: all.then(() => arrived) });
make("aws:rds/instance:Instance", "first-id-of-look-up", { subnetId: lookUp().then(([first]) => first) });
pulumi
  .output(lookUp())
  .apply((ids) => ids.map((id, i) => make("acme:index:Route", `named-by-position-${i}`, { subnetId: id })));
make("acme:index:Job", `clock-in-logical-name-${Date.now()}`, {});

make("acme:index:Pool", "quiet-promise-all", { hosts: Promise.all(HOSTS.map(slowly)) });
make("acme:index:Pool", "quiet-sorted-look-up", { hosts: lookUp().then((ids) => [...ids].sort()) });
make("acme:index:Pool", "quiet-secret", { token: pulumi.secret(randomUUID()) });
make("acme:index:Pool", "quiet-asset", { code: new pulumi.asset.StringAsset(randomUUID()) });
const queue = make("acme:index:Queue", "quiet-queue", { name: undefined });
make("acme:index:Pool", "quiet-made-up-name", { url: pulumi.interpolate`queue://${queue.name}` });
queue.name.apply((name) => make("acme:index:Policy", `${name}-policy`, { queue: name }));
