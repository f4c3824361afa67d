// The SDK takes a while to load, and the export of the stack's state can use that time.
import "./lib/pulumi/export-at-load";
import { ReplaceGuard } from "./lib";

new ReplaceGuard();
