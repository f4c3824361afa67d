/** Why a resource is guarded. Where several reasons hold, it is the first of these. */
export type GuardReason =
  /** Its type is built in. */
  | { readonly by: "catalogue"; readonly class: string }
  /** A selector takes it in. `setting` is where that stands, as in `guard-settings.guard[0]`. */
  | { readonly by: "selector"; readonly setting: string }
  /** State shows this deletion-protection flag switched on. */
  | { readonly by: "flag"; readonly path: string }
  /** One of those holds, and `unguard` selects its stack, but the stack did not create it. */
  | { readonly by: "import" }
  | { readonly by: "protect" };
