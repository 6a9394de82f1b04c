import { type Command, Option } from "commander";
import { addOptionsWithVariables } from "../proxy/environment.js";
import { proxyOptions, shutdownOptions } from "../proxy/options.js";
import { addressOptions } from "../serving.js";
import type { RunFlags } from "./run.js";

export function addRun(program: Command): void {
  const command = program
    .command("run")
    .description("run a command, such as claude --resume ID, and repair its requests")
    .usage("[options] -- <command...>")
    .argument("<command...>", "the program and its arguments")
    .action(async (words: string[], flags: RunFlags) => (await import("./run.js")).runCommand(words, flags));
  addOptionsWithVariables(command, [
    new Option("--upstream <url>", "where requests go (default: ANTHROPIC_BASE_URL, else Anthropic's API)"),
    ...addressOptions(0),
    ...proxyOptions(),
    // They have no effect, because the proxy stops when the command has ended.
    ...shutdownOptions().map((option) => option.hideHelp()),
  ]);
}
