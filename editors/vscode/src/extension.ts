import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";
import { Deadlines } from "./deadlines";
import { explain, provideRulePages } from "./explain";
import { codeActionMiddleware, fixFile, fixWorkspace } from "./fixes";
import { Outdated } from "./outdated";
import { Program } from "./program";
import { Refactorings } from "./refactorings";
import { openCell, Row } from "./rows";
import { fixOnSave, turnOnFixOnSave } from "./saves";
import { Server } from "./server";
import { Settings } from "./settings";
import { downloadTarget, pickTarget, useTarget } from "./targets";

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const settings = new Settings();
  const refactorings = new Refactorings();
  const server = (running = new Server(new Program(context), settings, codeActionMiddleware(refactorings)));
  const outdated = new Outdated();
  const deadlines = new Deadlines(context.workspaceState, outdated);

  async function withClient(action: (client: LanguageClient) => Promise<void>): Promise<void> {
    // A server that cannot start says why.
    if (!(await server.client())) await server.restart();
    const client = await server.client();
    if (client) await action(client);
  }

  const commands = {
    fixFile: () => withClient(fixFile),
    fixWorkspace: () => withClient((client) => fixWorkspace(client, refactorings)),
    finishFix: () => refactorings.finishOffered(),
    turnOnFixOnSave,
    showDeadlines: () => deadlines.reveal(),
    groupByLibrary: () => deadlines.group(true),
    groupByDeadline: () => deadlines.group(false),
    pickTarget: (row?: Row) => withClient((client) => pickTarget(client, deadlines.libraries, row?.library)),
    useTarget: ({ bump }: Row) => bump?.latest && withClient((client) => useTarget(client, bump.name, bump.latest!)),
    downloadTarget: ({ unchecked }: Row) => unchecked?.version && withClient((client) => downloadTarget(client, unchecked.subject, unchecked.version!)),
    outdated: () =>
      withClient(async (client) => {
        if (await outdated.check(client)) await deadlines.reveal();
      }),
    openCell,
    explain: (row?: Row) => withClient((client) => explain(client, row?.rule)),
    restart: () => server.restart(),
    showLog: () => server.log.show(),
  };
  context.subscriptions.push(
    settings,
    refactorings,
    deadlines,
    outdated,
    server.log,
    provideRulePages(server),
    fixOnSave(server, refactorings),
    server.onDidStart((client) => deadlines.follow(client)),
    server.onDidFail(() => deadlines.showStopped()),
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
