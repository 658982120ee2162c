import * as vscode from "vscode";
import {
  CloseAction,
  DidChangeConfigurationNotification,
  ErrorAction,
  ErrorHandler,
  InitializeParams,
  LanguageClient,
  Middleware,
  RevealOutputChannelOn,
  State,
} from "vscode-languageclient/node";
import { Program } from "./program";
import { Settings } from "./settings";
import { withoutLinks } from "./text";

const MAX_CRASHES = 5;
const CRASH_MILLISECONDS = 3 * 60 * 1000;
const OPEN_SETTINGS = { "Open Settings": () => vscode.commands.executeCommand("workbench.action.openSettings", "lastcall.server") };
const LANGUAGES = ["python", "typescript", "typescriptreact", "javascript", "javascriptreact"];
export const DOCUMENTS = [
  ...["file", "untitled"].flatMap((scheme) => LANGUAGES.map((language) => ({ scheme, language }))),
  { scheme: "file", pattern: "**/*.{json,toml,vue,svelte}" },
  { notebook: "*", language: "python" },
];

class Client extends LanguageClient {
  /** When it pulls, VS Code keeps the last diagnostics of a file that has been renamed or deleted. */
  protected override fillInitializeParams(params: InitializeParams): void {
    super.fillInitializeParams(params);
    delete params.capabilities.textDocument?.diagnostic;
  }
}

/** Starts and restarts the language server, and says when it is down. */
export class Server {
  readonly log = vscode.window.createOutputChannel("Lastcall", { log: true });
  private readonly started = new vscode.EventEmitter<LanguageClient>();
  readonly onDidStart = this.started.event;
  private readonly failed = new vscode.EventEmitter<void>();
  /** The server is down until the user restarts it. */
  readonly onDidFail = this.failed.event;
  private current: Promise<LanguageClient | undefined> = Promise.resolve(undefined);

  constructor(
    private readonly program: Program,
    private readonly settings: Settings,
    private readonly middleware: Middleware,
  ) {
    settings.onDidChange(async () => {
      const client = await this.client();
      await client?.sendNotification(DidChangeConfigurationNotification.type, { settings: { lastcall: settings.section() } });
    });
  }

  /** Waits for a start that is under way. */
  async client(): Promise<LanguageClient | undefined> {
    const client = await this.current;
    if (client?.state === State.Starting) await client.start().catch(() => undefined);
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
    const { command, options } = this.program;
    const args = ["serve", ...vscode.workspace.getConfiguration("lastcall").get<string[]>("server.arguments", [])];
    try {
      // The client library reports a missing program in three popups, none of which says what to do.
      this.log.info(`Starting ${await this.program.run(command, "--version")}: ${[command, ...args].join(" ")}`);
      const refusal = args.length > 1 && (await this.program.refusal(command, args));
      if (refusal) {
        void this.fail(`Lastcall's server does not take its arguments. Correct the setting lastcall.server.arguments. ${refusal}`, OPEN_SETTINGS);
        return undefined;
      }
      const client = new Client("lastcall", "Lastcall", { command, args, options }, {
        documentSelector: DOCUMENTS,
        outputChannel: this.log,
        revealOutputChannelOn: RevealOutputChannelOn.Never,
        // In force before the first save can happen.
        initializationOptions: () => this.settings.section(),
        errorHandler: this.errorHandler(),
        middleware: { ...this.middleware, workspace: { configuration: () => [this.settings.section()] } },
      });
      client.onDidChangeState(({ newState }) => {
        if (newState === State.Running) void client.start().then(() => this.started.fire(client));
      });
      await client.start();
      return client;
    } catch (error) {
      this.log.error(String(error));
      void this.explainFailure(command);
      return undefined;
    }
  }

  private errorHandler(): ErrorHandler {
    let crashes: number[] = [];
    return {
      // A pipe that breaks also closes.
      error: () => ({ action: ErrorAction.Continue, handled: true }),
      closed: () => {
        crashes = [...crashes.filter((time) => Date.now() - time < CRASH_MILLISECONDS), Date.now()];
        if (crashes.length < MAX_CRASHES) return { action: CloseAction.Restart, handled: true };
        void this.fail(`Lastcall has stopped: its server crashed ${MAX_CRASHES} times. Nothing is checked or fixed.`, {
          Restart: () => this.restart(),
        });
        return { action: CloseAction.DoNotRestart, handled: true };
      },
    };
  }

  private explainFailure(command: string): Promise<void> {
    const { chosen, wheel } = this.program;
    if (wheel && !chosen) {
      const message = "Lastcall's server is not installed. It needs Python 3.11 or later, whose pip will download the server's libraries.";
      return this.fail(message, { "Install the Server": () => this.install(wheel), ...OPEN_SETTINGS });
    }
    const remedy = chosen
      ? "Correct the setting lastcall.server.path, or clear it to use the server inside this extension."
      : "Install this extension's universal package, or install Lastcall from a checkout of its source and give its path in the setting lastcall.server.path.";
    return this.fail(`Lastcall could not start ${command}. ${remedy}`, OPEN_SETTINGS);
  }

  private async install(wheel: string): Promise<unknown> {
    const progress = { location: vscode.ProgressLocation.Notification, title: "Lastcall: installing the server" };
    try {
      await vscode.window.withProgress(progress, () => this.program.install(wheel));
    } catch (error) {
      this.log.error(String(error));
      const cause = (error as Error).message.trim().split("\n").at(-1);
      return this.fail(`Lastcall could not install its server. ${cause}`, { "Try Again": () => this.install(wheel) });
    }
    return this.restart();
  }

  private async fail(message: string, remedies: Record<string, () => unknown>): Promise<void> {
    this.failed.fire();
    const actions: typeof remedies = { ...remedies, "Show the Log": () => this.log.show() };
    const answer = await vscode.window.showErrorMessage(withoutLinks(message), ...Object.keys(actions));
    if (answer) await actions[answer]?.();
  }
}
