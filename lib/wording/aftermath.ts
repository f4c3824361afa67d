// The words for a loss that an update has carried out before the pack could stop it.
import type { Aftermath } from "../model/change";
import type { FixTarget } from "./fix-command";
import type { Message } from "./message";
import { howToProtect } from "./protect-option";

export function aftermathWording(
  { isConfirmed, defiesPlan, mayHaveVanished }: Aftermath,
  target: FixTarget,
): Required<Pick<Message, "notes" | "fixes">> {
  const notes = [
    defiesPlan
      ? "Pulumi's plan for this update kept it. So the program does not do the same in a preview as in an update, and no policy is told in time."
      : "The pack had no plan for this update, and without one no policy is told in time.",
    !isConfirmed && "The stack's export does not show this update yet. The run's own steps show what happened.",
    mayHaveVanished && "If the refresh in this run found it gone already, the update lost nothing.",
  ];
  return {
    notes: notes.filter((note) => typeof note === "string"),
    fixes: [
      {
        aim: "none",
        text: `To have Pulumi itself refuse the next one, ${howToProtect(target, "the options of each guarded resource")}`,
      },
    ],
  };
}
