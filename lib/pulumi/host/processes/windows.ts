import { win32 } from "node:path";
import { runTool, type RunTool } from "../child";
import { ifAllowed, type ProcessTable } from "./table";

/**
 * Prints the ancestors as JSON. Windows gives a dead parent's id to new processes, so a "parent" that is younger than
 * its child ends the list. The output is ASCII, because the console's code page would spoil anything else.
 */
const listAncestors = (pid: number) => `
$byId = @{}
Get-CimInstance Win32_Process | ForEach-Object { $byId[[int]$_.ProcessId] = $_ }
$found = @()
$next = $byId[${pid}]
while ($next -and $found.Count -lt 20) {
  $found += @{ pid = $next.ProcessId; path = $next.ExecutablePath; line = $next.CommandLine; start = '{0:o}' -f $next.CreationDate }
  $parent = $byId[[int]$next.ParentProcessId]
  $next = if ($parent -and $parent.CreationDate -le $next.CreationDate) { $parent }
}
-join ((ConvertTo-Json -Compress @($found)).ToCharArray() | ForEach-Object {
  if ([int]$_ -gt 126) { '\\u{0:x4}' -f [int]$_ } else { $_ }
})`;

/**
 * Prints a process's directory, as UTF-16 in base64. Windows keeps it only in that process's
 * RTL_USER_PROCESS_PARAMETERS. The offsets are those of 64-bit Windows, the only kind that Pulumi runs on.
 */
const readDirectory = (pid: number) => `
$ErrorActionPreference = 'Stop'
Add-Type -TypeDefinition '
using System;
using System.Runtime.InteropServices;
public static class ProcessDirectory {
  const int QueryAndRead = 0x410, ParametersAt = 0x20, DirectorySizeAt = 0x38, DirectoryAt = 0x40;
  [DllImport("kernel32")] static extern IntPtr OpenProcess(int access, bool inherit, int pid);
  [DllImport("kernel32")] static extern bool ReadProcessMemory(IntPtr process, long at, byte[] into, long size, IntPtr read);
  [DllImport("ntdll")] static extern int NtQueryInformationProcess(IntPtr process, int kind, [Out] long[] into, int size, IntPtr written);
  static IntPtr process;
  static byte[] Bytes(long at, long size) {
    var bytes = new byte[size];
    if (!ReadProcessMemory(process, at, bytes, size, IntPtr.Zero)) throw new InvalidOperationException();
    return bytes;
  }
  static long Number(long at) { return BitConverter.ToInt64(Bytes(at, 8), 0); }
  public static string Of(int pid) {
    process = OpenProcess(QueryAndRead, false, pid);
    var basics = new long[6];
    if (IntPtr.Size != 8 || NtQueryInformationProcess(process, 0, basics, 48, IntPtr.Zero) != 0) throw new InvalidOperationException();
    long at = Number(basics[1] + ParametersAt);
    return Convert.ToBase64String(Bytes(Number(at + DirectoryAt), Number(at + DirectorySizeAt) & 0xFFFF));
  }
}'
[ProcessDirectory]::Of(${pid})`;

interface Listed {
  readonly pid: number;
  readonly path: string | null;
  readonly line: string | null;
  readonly start: string;
}

export function windowsProcesses(run: RunTool = runTool(process.env)): ProcessTable {
  const shell = win32.join(process.env.SystemRoot ?? "C:\\Windows", "System32/WindowsPowerShell/v1.0/powershell.exe");
  const powershell = (script: string) => run(shell, "-NoProfile", "-NonInteractive", "-Command", script);
  return {
    ancestors: (first) =>
      (JSON.parse(powershell(listAncestors(first))) as Listed[]).map(({ pid, path, line, start }) => ({
        pid,
        executable: path ?? "",
        args: splitWindowsCommandLine(line ?? "").slice(1),
        startTime: start,
      })),
    // PowerShell's constrained language mode refuses this second script, but not the first.
    details: ({ pid, args }) => ({ args, cwd: ifAllowed(() => directoryFrom(powershell(readDirectory(pid)))) }),
  };
}

function directoryFrom(output: string): string | undefined {
  const path = Buffer.from(output, "base64").toString("utf16le");
  return win32.isAbsolute(path) ? win32.resolve(path) : undefined;
}

/** A Windows program gets one line, and splits it itself. This follows Go's `commandLineToArgv`, as the CLI does. */
export function splitWindowsCommandLine(line: string): string[] {
  const args: string[] = [];
  let current: string | undefined;
  let isQuoted = false;
  for (const [piece, slashes = "", quotes] of line.matchAll(/(\\*)("+)|[^]/g)) {
    if (!quotes && !isQuoted && /[ \t]/.test(piece)) {
      if (current !== undefined) args.push(current);
      current = undefined;
    } else if (!quotes) current = (current ?? "") + piece;
    else {
      // Before a quote, two backslashes are one, and a single one escapes the quote.
      const escaped = slashes.length % 2;
      current = (current ?? "") + slashes.slice(0, slashes.length >> 1) + '"'.repeat(escaped);
      for (let left = quotes.length - escaped; left > 0; left--, isQuoted = !isQuoted) {
        // Inside quotes, a doubled quote is a quote, and also ends the quoted part.
        if (isQuoted && left > 1) [current, left] = [`${current}"`, left - 1];
      }
    }
  }
  return current === undefined ? args : [...args, current];
}
