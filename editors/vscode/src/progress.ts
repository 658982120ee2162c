// Slow requests, shown in a notification that can cancel them.
import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { LanguageClient, RequestType, WorkDoneProgress } from "vscode-languageclient/node";
import { withoutLinks } from "./text";

type Progress = vscode.Progress<{ message?: string; increment?: number }>;

/** Undefined if the user cancels. */
export async function cancellable<T>(title: string, work: (progress: Progress, cancellation: vscode.CancellationToken) => Promise<T>): Promise<T | undefined> {
  const options = { location: vscode.ProgressLocation.Notification, title: `Lastcall: ${title}`, cancellable: true };
  return vscode.window.withProgress(options, async (progress, cancellation) => {
    try {
      const result = await work(progress, cancellation);
      return cancellation.isCancellationRequested ? undefined : result;
    } catch (error) {
      if (cancellation.isCancellationRequested) return undefined;
      throw error;
    }
  });
}

/** For a request that reports its progress. */
export function withReports<P extends object, R>(client: LanguageClient, title: string, type: RequestType<P, R, void>, params: P): Promise<R | undefined> {
  return cancellable(title, async (progress, cancellation) => {
    const workDoneToken = randomUUID();
    let shown = 0;
    const listener = client.onProgress(WorkDoneProgress.type, workDoneToken, (value) => {
      if (value.kind === "end") return;
      const { percentage = shown } = value;
      progress.report({ message: withoutLinks(value.message ?? ""), increment: Math.max(percentage - shown, 0) });
      shown = Math.max(percentage, shown);
    });
    try {
      return await client.sendRequest<R>(type.method, { ...params, workDoneToken }, cancellation);
    } finally {
      listener.dispose();
    }
  });
}
