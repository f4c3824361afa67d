// Finds processes by an environment variable that they inherited. Finds none where there is no /proc.
import fs from "node:fs";

function readProc(pid: string, file: string) {
  try {
    return fs.readFileSync(`/proc/${pid}/${file}`, "utf8").split("\0");
  } catch {
    return []; // It has ended, or belongs to another user.
  }
}

export function processesWith(variable: string, value: string) {
  const pids = fs.existsSync("/proc") ? fs.readdirSync("/proc").filter((name) => /^\d+$/.test(name)) : [];
  return pids
    .filter((pid) => readProc(pid, "environ").includes(`${variable}=${value}`))
    .map((pid) => ({ pid: Number(pid), command: readProc(pid, "cmdline").join(" ").trim() }));
}

export function killIfAlive(pid: number) {
  try {
    process.kill(pid, "SIGKILL");
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ESRCH") throw error;
  }
}
