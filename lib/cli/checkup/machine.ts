// What the pack needs of a machine, whatever the stack.
import { existsSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import { join, resolve } from "node:path";
import { hasOptionVariables } from "../../pulumi/host/cli-flags";
import { systemProcesses } from "../../pulumi/host/cli-process";
import { OPTION_VARIABLES_SINCE } from "../../pulumi/host/cli-version";
import { hostOf, type Host } from "../../pulumi/host/host";
import { ifAllowed, type ProcessTable } from "../../pulumi/host/processes/table";
import { problemOf } from "../../wording/gaps";
import { quoted } from "../../wording/text";
import { checkFrom, type Check } from "./check";

const OLDEST_MINOR = 125;

export function checkMachine(host: Host, processes = systemProcesses()): Check[] {
  return [version(host), visibility(host, processes), ...variables(host), ...brokenDownloads(host)];
}

function version({ cliMinor }: Host): Check {
  const subject = `Pulumi is 3.${OLDEST_MINOR} or later`;
  return cliMinor() >= OLDEST_MINOR
    ? { subject }
    : { subject, problem: problemOf(`it is 3.${cliMinor()}`, "upgrade it") };
}

/** The pack looks at the CLI as this looks at itself, where the right answers are known. */
function visibility({ identity, stackName }: Host, processes: ProcessTable): Check {
  const subject = "This system shows the pack the directory and flags of a Pulumi command";
  const seen = ifAllowed(() => {
    const [self] = processes.ancestors(process.pid);
    return self && processes.details(self);
  });
  const seesDirectory = seen?.cwd !== undefined && ifAllowed(() => realpathSync(seen.cwd ?? "")) === realpathSync(".");
  const seesFlags = process.argv.slice(2).every((arg) => seen?.args?.includes(arg)) && seen?.args !== undefined;

  const { launch } = hostOf(identity, undefined);
  if (!seesDirectory && typeof launch === "string")
    return checkFrom(subject, { gap: { kind: "state", why: launch } }, stackName);
  if (seesFlags) return { subject };
  const cause =
    "it hides the flags, so under plain pulumi the pack can get no plan, and blocks a stack with a guarded resource";
  return { subject, problem: problemOf(cause, "deploy with replace-guard up"), isOnlyANote: true };
}

function variables({ cliMinor }: Host): Check[] {
  const { env } = process;
  const notSeconds = ["REPLACE_GUARD_TIMEOUT", "REPLACE_GUARD_PREVIEW_TIMEOUT"]
    .filter((name) => env[name] && !(Number(env[name]) > 0))
    .map((name) => problemOf(`${name} is not a number of seconds, so it is ignored`, "give digits alone, such as 120"));
  const ignored = `Pulumi reads PULUMI_OPTION_ variables only from 3.${OPTION_VARIABLES_SINCE} on`;
  const tooNew = hasOptionVariables(env) && cliMinor() < OPTION_VARIABLES_SINCE;
  return [...notSeconds, ...(tooNew ? [problemOf(ignored, "pass the flags themselves, or upgrade Pulumi")] : [])].map(
    (problem) => ({ subject: "The variables take effect", problem, isOnlyANote: true }),
  );
}

/** Pulumi takes a required pack's directory for proof that it is installed, even after `npm install` has failed there. */
function brokenDownloads({ pulumiHome }: Host): Check[] {
  const inside = (directory: string) =>
    (ifAllowed(() => readdirSync(directory)) ?? []).map((name) => join(directory, name));
  const usesThisPack = (pack: string) =>
    ifAllowed(() => readFileSync(join(pack, "package.json"), "utf8"))?.includes('"replace-guard"');
  return inside(resolve(pulumiHome, "policies"))
    .flatMap(inside)
    .filter((pack) => usesThisPack(pack) && !existsSync(join(pack, "node_modules", "@pulumi", "pulumi")))
    .map((pack) => ({
      subject: "The pack that Pulumi Cloud requires is installed",
      problem: problemOf(
        "its npm install did not finish, and Pulumi does not try again",
        `delete ${quoted(pack)}, and check that npm can reach its registry from here`,
      ),
    }));
}
