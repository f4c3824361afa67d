import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { lazy } from "./memo";

/** A state or a plan larger than this is worth some time to save memory. */
export const LARGE_DOCUMENT_BYTES = 16 * 2 ** 20;

/** By default V8 lets the heap grow to four times what is in use before it collects. */
export const collectGarbageSooner = lazy(() => {
  setFlagsFromString("--heap-growing-percent=5");
});

/** Node offers a full collection only behind a flag, and then only to a context that is made afterwards. */
export function collectGarbageNow(): void {
  setFlagsFromString("--expose-gc");
  runInNewContext("gc()");
}
