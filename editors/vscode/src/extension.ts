// Starts `kyverno-rs lsp`. Every feature is the server's.

import { execFile } from "node:child_process";
import { homedir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { commands, type ExtensionContext, type LogOutputChannel, window, workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

const NAME = "kyverno-rs";
const PATH_SETTING = `${NAME}.path`;

let client: LanguageClient | undefined;
// Starts and stops take turns, so that two quick changes of the setting leave one server.
let turns = Promise.resolve();

export function activate(context: ExtensionContext): Promise<void> {
  const log = window.createOutputChannel(NAME, { log: true });
  const restart = () => {
    turns = turns
      .then(stop)
      .then(() => start(log))
      .catch((error: unknown) => {
        log.error(String(error));
      });
    return turns;
  };
  context.subscriptions.push(
    log,
    commands.registerCommand(`${NAME}.restart`, restart),
    workspace.onDidChangeConfiguration((change) => change.affectsConfiguration(PATH_SETTING) && restart()),
  );
  return restart();
}

export function deactivate(): Promise<void> {
  return turns.then(stop);
}

async function start(log: LogOutputChannel): Promise<void> {
  const command = binary();
  const problem = await whyUnusable(command);
  if (problem !== undefined) {
    log.error(problem);
    // The message may stay open for ever, and must not hold up the next start.
    void offerHelp(problem);
    return;
  }
  // Other extensions give YAML files languages of their own, so the name counts too.
  const documentSelector = [
    { scheme: "file", language: "yaml" },
    { scheme: "file", language: "helm" },
    { scheme: "file", pattern: "**/*.{yaml,yml}" },
  ];
  client = new LanguageClient(NAME, NAME, { command, args: ["lsp"] }, { documentSelector, outputChannel: log });
  await client.start();
}

async function stop(): Promise<void> {
  const running = client;
  client = undefined;
  if (running?.isRunning()) {
    await running.dispose();
  }
}

function binary(): string {
  const written = workspace.getConfiguration().get(PATH_SETTING, "").trim() || NAME;
  return written.startsWith("~/") ? join(homedir(), written.slice(2)) : written;
}

async function whyUnusable(command: string): Promise<string | undefined> {
  try {
    await promisify(execFile)(command, ["lsp", "--help"], { timeout: 10_000 });
    return undefined;
  } catch (error) {
    const { code } = error as { code?: unknown };
    if (code === "ENOENT") {
      return `"${command}" was not found.`;
    }
    return typeof code === "number"
      ? `"${command}" has no "lsp" command, so it is too old or another program.`
      : `"${command}" cannot be run (${String(error)}).`;
  }
}

async function offerHelp(problem: string): Promise<void> {
  const [setPath, tryAgain] = ["Set the Path", "Try Again"];
  const help = `Run "cargo install --locked --path ." in a clone of kyverno-rs, or set "${PATH_SETTING}" to the binary.`;
  const choice = await window.showErrorMessage(`${problem} ${help}`, setPath, tryAgain);
  if (choice === setPath) {
    await commands.executeCommand("workbench.action.openSettings", PATH_SETTING);
  } else if (choice === tryAgain) {
    await commands.executeCommand(`${NAME}.restart`);
  }
}
