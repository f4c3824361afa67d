/** Something that the user gave is wrong. The message names the cause, and holds no property value. */
export class InputError extends Error {
  override readonly name = "InputError";
}
