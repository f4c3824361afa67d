// An Automation API script, run in a test project: one guarded operation, with its outcome printed as JSON.
const path = require("node:path");
const { LocalWorkspace } = require("@pulumi/pulumi/automation");
const guarded = require("../../dist/lib/automation");

const { operation, inline, options, envVars, stackName = "dev" } = JSON.parse(process.argv[2]);
const workDir = process.cwd();

async function program() {
  const file = path.join(workDir, "index.js");
  delete require.cache[file];
  require(file);
}

async function main() {
  const stack = inline
    ? await LocalWorkspace.selectStack({ stackName, projectName: "shop", program }, { workDir, envVars })
    : await LocalWorkspace.selectStack({ stackName, workDir }, { envVars });
  let summaries = 0;
  const onEvent = ({ summaryEvent }) => (summaries += summaryEvent ? 1 : 0);
  const outcome = await guarded[operation](stack, { ...options, onEvent }).then(
    ({ findings, ...result }) => ({ findings, keys: Object.keys(result) }),
    ({ name, message, findings }) => ({ error: name, message, findings }),
  );
  console.log(JSON.stringify({ ...outcome, summaries, envVars: stack.workspace.envVars }));
}

main();
