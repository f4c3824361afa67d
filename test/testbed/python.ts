// A Python that has Pulumi's SDK, from PyPI.
import { execFileSync } from "node:child_process";
import path from "node:path";
import { cached } from "./install";

const SDK_VERSION = "3.272.0";

export function pythonWithSdk() {
  const python = (venv: string) => path.join(venv, "bin", "python");
  const venv = cached(`python-sdk-${SDK_VERSION}`, (staging) => {
    const stdio = ["ignore", 2, 2] as const;
    execFileSync("python3", ["-m", "venv", staging], { stdio: [...stdio] });
    execFileSync(python(staging), ["-m", "pip", "install", "--quiet", `pulumi==${SDK_VERSION}`], { stdio: [...stdio] });
  });
  return python(venv);
}
