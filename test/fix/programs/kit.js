// The provider of a remote component, which registers a bucket from its own process.
const pulumi = require("@pulumi/pulumi");

function construct(name, type, _inputs, options) {
  const kit = new pulumi.ComponentResource(type, name, {}, options);
  new pulumi.CustomResource(
    "aws:s3/bucket:Bucket",
    `${name}-store`,
    { acl: "private" },
    { parent: kit, version: "1.0.0" },
  );
  return Promise.resolve({ urn: kit.urn, state: {} });
}

void pulumi.provider.main({ version: "1.0.0", construct }, process.argv.slice(2));
