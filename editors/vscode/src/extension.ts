import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";
import { Deadlines, Row } from "./deadlines";
import { explain, provideRulePages } from "./explain";
import { fixFile, fixOnSave, fixWorkspace, turnOnFixOnSave } from "./fixes";
import { Server } from "./server";

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const server = (running = new Server(context));
  const deadlines = new Deadlines();

  async function withClient(action: (client: LanguageClient) => Promise<void>): Promise<void> {
    // A server that cannot start says why.
    if (!(await server.client())) await server.restart();
    const client = await server.client();
    if (client) await action(client);
  }

  const commands = {
    fixFile: () => withClient(fixFile),
    fixWorkspace: () => withClient(fixWorkspace),
    turnOnFixOnSave,
    showDeadlines: () => deadlines.reveal(),
    explain: (row?: Row) => withClient((client) => explain(client, row?.rule)),
    restart: () => server.restart(),
    showLog: () => server.log.show(),
  };
  context.subscriptions.push(
    deadlines,
    server.log,
    provideRulePages(server),
    server.onDidStart((client) => deadlines.follow(client)),
    vscode.workspace.onWillSaveTextDocument((event) => fixOnSave(server, event)),
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration("lastcall.server")) void server.restart();
    }),
    ...Object.entries(commands).map(([name, run]) => vscode.commands.registerCommand(`lastcall.${name}`, run)),
  );
  void server.restart();
}

export function deactivate(): Promise<void> | undefined {
  return running?.stop();
}
