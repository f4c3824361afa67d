// A PostgreSQL server with an empty cluster.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { cacheDir } from "../install";
import { postgresDir } from "./install";
import { HOST, type Servers, freePort } from "./server";

const NOBODY = { uid: 65534, gid: 65534 };

/** PostgreSQL refuses to run as root, and another user cannot read root's cache, so that one gets a copy in `dir`. */
function unprivileged(dir: string) {
  if (process.getuid?.() !== 0) return { bin: postgresDir(), user: {} };
  fs.chownSync(dir, NOBODY.uid, NOBODY.gid);
  return { bin: postgresDir(path.relative(cacheDir, path.join(dir, "prefix"))), user: NOBODY };
}

/** Resolves to the inputs of a provider for it, and a way to run SQL. */
export async function startPostgres(servers: Servers) {
  const { bin, user } = unprivileged(servers.dir);
  const port = await freePort();
  const run = (program: string, ...args: string[]) =>
    execFileSync(path.join(bin, program), args, {
      cwd: servers.dir,
      env: {},
      encoding: "utf8",
      stdio: "pipe",
      ...user,
    });
  const sql = (database: string, query: string) =>
    run("psql", "-XAtq", "-h", HOST, "-p", String(port), "-U", "postgres", "-d", database, "-c", query).trim();

  run("initdb", "-D", "data", "-U", "postgres", "--auth=trust", "--no-sync", "--no-locale", "--encoding=UTF8");
  const args = ["-D", "data", "-h", HOST, "-p", String(port), "-k", "", "-F"];
  await servers.start(path.join(bin, "postgres"), args, () => sql("postgres", "select 1"), user);
  return { inputs: { host: HOST, port, username: "postgres", password: "testing", sslmode: "disable" }, sql };
}
