import { readFileSync, readlinkSync } from "node:fs";
import { environmentFrom, ifAllowed, type ProcessTable } from "./table";

const read = (pid: number, file: string) => readFileSync(`/proc/${pid}/${file}`, "utf8");

/** Positions in /proc/PID/stat, counted from the end of the program's name, which may itself hold spaces. */
const STAT = { parent: 1, startTime: 19 };

export const linuxProcesses: ProcessTable = {
  *ancestors(first) {
    for (let pid = first; pid > 0;) {
      const stat = read(pid, "stat")
        .replace(/^.*\) /s, "")
        .split(" ");
      yield {
        pid,
        executable: ifAllowed(() => readlinkSync(`/proc/${pid}/exe`).replace(/ \(deleted\)$/, "")) ?? "",
        args: read(pid, "cmdline").split("\0").slice(1, -1),
        startTime: stat[STAT.startTime] ?? "",
      };
      pid = Number(stat[STAT.parent]);
    }
  },
  details: ({ pid, args }) => ({
    args,
    cwd: ifAllowed(() => readlinkSync(`/proc/${pid}/cwd`)),
    env: ifAllowed(() => environmentFrom(read(pid, "environ").split("\0"))),
  }),
};
