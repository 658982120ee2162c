import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { promisify } from "node:util";
import * as vscode from "vscode";
import {
  LanguageClient,
  LSPErrorCodes,
  ResolveCodeActionSignature,
  ResponseError,
  RevealOutputChannelOn,
  State,
} from "vscode-languageclient/node";

const LANGUAGES = ["python", "typescript", "typescriptreact", "javascript", "javascriptreact"];
export const DOCUMENTS = [
  ...["file", "untitled"].flatMap((scheme) => LANGUAGES.map((language) => ({ scheme, language }))),
  { scheme: "file", pattern: "**/*.{json,toml}" },
];

/** A fix that is worked out only when it is chosen may turn out to be refused, and VS Code would say nothing. */
async function showingRefusal(action: vscode.CodeAction, token: vscode.CancellationToken, next: ResolveCodeActionSignature) {
  try {
    return await next(action, token);
  } catch (error) {
    if (!(error instanceof ResponseError) || error.code !== LSPErrorCodes.RequestFailed) throw error;
    // A notification renders links, and the reason may quote a project's own pack.
    void vscode.window.showWarningMessage(`Lastcall changed nothing. ${error.message.replaceAll("](", "] (")}`);
    return action;
  }
}

/** Finds, starts and restarts the language server. */
export class Server {
  readonly log = vscode.window.createOutputChannel("Lastcall", { log: true });
  private readonly started = new vscode.EventEmitter<LanguageClient>();
  readonly onDidStart = this.started.event;
  private current: Promise<LanguageClient | undefined> = Promise.resolve(undefined);

  constructor(private readonly context: vscode.ExtensionContext) {}

  /** Waits for a start that is under way. */
  async client(): Promise<LanguageClient | undefined> {
    const client = await this.current;
    return client?.isRunning() ? client : undefined;
  }

  restart(): Promise<unknown> {
    this.current = this.stop().then(() => this.start());
    return this.current;
  }

  async stop(): Promise<void> {
    await (await this.current)?.dispose().catch((error: Error) => this.log.warn(error.message));
  }

  private async start(): Promise<LanguageClient | undefined> {
    const settings = vscode.workspace.getConfiguration("lastcall");
    const chosen = settings.get("server.path", "");
    const bundled = this.context.asAbsolutePath(`server/lastcall/lastcall${process.platform === "win32" ? ".exe" : ""}`);
    const command = chosen || (existsSync(bundled) ? bundled : "lastcall");
    const args = ["serve", ...settings.get<string[]>("server.arguments", [])];
    // Not the opened folder, where a relative path, or any name on Windows, would find that folder's program.
    const options = { cwd: this.context.extensionPath };
    try {
      // The client library reports a missing program in three popups, none of which says what to do.
      const { stdout } = await promisify(execFile)(command, ["--version"], options);
      this.log.info(`Starting ${stdout.trim()}: ${[command, ...args].join(" ")}`);
      const client = new LanguageClient("lastcall", "Lastcall", { command, args, options }, {
        documentSelector: DOCUMENTS,
        outputChannel: this.log,
        revealOutputChannelOn: RevealOutputChannelOn.Never,
        // In force before the first save can happen.
        initializationOptions: () => vscode.workspace.getConfiguration().get("lastcall"),
        synchronize: { configurationSection: "lastcall" },
        middleware: { resolveCodeAction: showingRefusal },
      });
      client.onDidChangeState(({ newState }) => {
        if (newState === State.Running) void client.start().then(() => this.started.fire(client));
      });
      await client.start();
      return client;
    } catch (error) {
      this.log.error(String(error));
      void this.explainFailure(command, Boolean(chosen));
      return undefined;
    }
  }

  private async explainFailure(command: string, isChosen: boolean): Promise<void> {
    const remedy = isChosen
      ? "Correct the setting lastcall.server.path, or clear it to use the server inside this extension."
      : "Install this extension's package for your platform, or install Lastcall with pipx and give its path in the setting lastcall.server.path.";
    const message = `Lastcall could not start ${command}. ${remedy}`;
    const answer = await vscode.window.showErrorMessage(message, "Open Settings", "Show the Log");
    if (answer === "Open Settings") await vscode.commands.executeCommand("workbench.action.openSettings", "lastcall.server");
    if (answer === "Show the Log") this.log.show();
  }
}
