import { Option } from "commander";
import { FORMATS } from "./formats";

export const formatOption = () =>
  new Option("--format <format>", "how to print the findings").choices(Object.keys(FORMATS)).default("text");

export const configOption = () => new Option("--config <file>", "the file that --policy-pack-config takes");
