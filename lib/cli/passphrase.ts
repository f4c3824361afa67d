import { hasPassphrase } from "../pulumi/host/environment";
import type { Deployment } from "../pulumi/state/deployment";
import type { Invocation } from "./invocation";
import { ask, canAsk } from "./prompts";

/** Whether Pulumi would ask for the passphrase, if the stack has one. */
export const wouldPrompt = (invocation: Invocation): boolean => !hasPassphrase() && canAsk(invocation);

/** A passphrase typed at Pulumi's prompt serves that one process. The preview that is judged is another, so we ask. */
export async function askForPassphrase(
  invocation: Invocation,
  { usesPassphrase }: Pick<Deployment, "usesPassphrase">,
): Promise<void> {
  if (!usesPassphrase || !wouldPrompt(invocation)) return;
  process.env.PULUMI_CONFIG_PASSPHRASE = await ask("Enter your passphrase to unlock config/secrets: ", {
    hidden: true,
  });
}
