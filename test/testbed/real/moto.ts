// moto, which imitates AWS.
import path from "node:path";
import { motoDir } from "./install";
import { HOST, type Servers, freePort } from "./server";

const SERVICES =
  "dynamodb ec2 ecr efs iam kinesis kms logs networkfirewall rds s3 s3control secretsmanager sns sqs ssm sts".split(
    " ",
  );

/** Resolves to the inputs of an AWS provider that talks to nothing else. */
export async function startMoto(servers: Servers) {
  const port = await freePort();
  const url = `http://${HOST}:${port}`;
  const args = ["-m", "moto.server", "--host", HOST, "--port", String(port)];
  await servers.start(path.join(motoDir(), "python"), args, () => fetch(`${url}/moto-api/`), {
    env: { AWS_EC2_METADATA_DISABLED: "true", MOTO_EC2_LOAD_DEFAULT_AMIS: "false" },
  });
  return {
    region: "us-east-1",
    accessKey: "testing",
    secretKey: "testing",
    endpoints: [Object.fromEntries(SERVICES.map((service) => [service, url]))],
    // A service that is missing from the list still ends up here.
    httpProxy: url,
    httpsProxy: url,
    noProxy: HOST,
    // moto drops a connection now and then, but the default of 25 would hide a real error for an hour.
    maxRetries: 5,
    s3UsePathStyle: true,
    skipCredentialsValidation: true,
    skipMetadataApiCheck: "true",
    skipRequestingAccountId: true,
  };
}
