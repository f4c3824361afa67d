// Runs Pulumi in the background for many stacks, until the user interrupts.
import { runInBackground, stopCommands, type Launch } from "../../pulumi/host/background";
import type { Ended, Stopped } from "../../pulumi/host/child";
import { previewLimits } from "../../pulumi/preview/run-preview";
import { Interrupted } from "../../util/interrupted";
import { onSignals } from "../signals";

export class Runs {
  /** The signal that ended the work, if one did. */
  signal?: NodeJS.Signals;

  constructor(readonly executable: string) {}

  /** Throws `Interrupted` in place of an answer that a signal has cut short. */
  async pulumi(args: readonly string[], launch: Launch): Promise<Ended | Stopped> {
    this.throwIfInterrupted();
    const ended = await runInBackground(this.executable, args, launch, previewLimits());
    this.throwIfInterrupted();
    return ended;
  }

  /** The first signal stops what is running, and lets `work` report the rest. A second one ends this process. */
  async untilInterrupted<T>(work: () => Promise<T>): Promise<T> {
    const stopListening = onSignals((signal) => {
      this.signal = signal;
      stopListening();
      void stopCommands();
    });
    return work().finally(stopListening);
  }

  throwIfInterrupted(): void {
    if (this.signal) throw new Interrupted(this.signal);
  }
}
