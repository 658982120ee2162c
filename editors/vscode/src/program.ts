// Finds the server's program, and installs one for the package that has none of its own.
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import path from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";

const IS_WINDOWS = process.platform === "win32";
const BAD_USAGE = 2;
const PYTHONS = IS_WINDOWS ? ["py", "python"] : ["python3", "python3.14", "python3.13", "python3.12", "python3.11"];

export class Program {
  /** Not the opened folder, where a relative path, or any name on Windows, would find that folder's program. */
  readonly options: { cwd: string };
  /** Only the package for any platform holds one. */
  readonly wheel: string | undefined;

  constructor(private readonly context: vscode.ExtensionContext) {
    this.options = { cwd: context.extensionPath };
    const folder = context.asAbsolutePath("server");
    const name = existsSync(folder) ? readdirSync(folder).find((each) => each.endsWith(".whl")) : undefined;
    this.wheel = name && path.join(folder, name);
  }

  get chosen(): string {
    return vscode.workspace.getConfiguration("lastcall").get("server.path", "");
  }

  get command(): string {
    const bundled = executable(this.context.asAbsolutePath("server/lastcall"), "lastcall");
    const installed = this.wheel ? [executable(scripts(this.environment(this.wheel)), "lastcall")] : [];
    return this.chosen || ([bundled, ...installed].find(existsSync) ?? "lastcall");
  }

  async run(command: string, ...args: string[]): Promise<string> {
    return (await promisify(execFile)(command, args, { ...this.options, windowsHide: true })).stdout.trim();
  }

  /** Why the program does not start with these arguments, if it does not. A server ends with its input, which is empty here. */
  async refusal(command: string, args: string[]): Promise<string | undefined> {
    const running = promisify(execFile)(command, args, { ...this.options, windowsHide: true });
    running.child.stdin?.end();
    const { code, stderr }: { code?: unknown; stderr: string } = await running.catch((error: { code: unknown; stderr: string }) => error);
    return code === BAD_USAGE ? stderr.trim().split("\n").at(-1) : undefined;
  }

  /** Into an environment of the extension's own. No Python of the opened folder's is ever run. */
  async install(wheel: string): Promise<void> {
    const [python, environment] = [await this.python(), this.environment(wheel)];
    await rm(path.dirname(environment), { recursive: true, force: true });
    await this.run(python, "-I", "-m", "venv", environment);
    await this.run(executable(scripts(environment), "python"), "-I", "-m", "pip", "install", "--only-binary=:all:", wheel);
  }

  /** Named after the wheel's content, so that an updated extension does not run the server of the last one. */
  private environment(wheel: string): string {
    const digest = createHash("sha256").update(readFileSync(wheel)).digest("hex").slice(0, 8);
    return path.join(this.context.globalStorageUri.fsPath, "servers", digest);
  }

  private async python(): Promise<string> {
    for (const name of PYTHONS) {
      const answer = await this.run(name, "-I", "-c", "import sys; print(sys.version_info >= (3, 11))").catch(() => "");
      if (answer === "True") return name;
    }
    throw new Error("There is no Python 3.11 or later on PATH.");
  }
}

function scripts(environment: string): string {
  return path.join(environment, IS_WINDOWS ? "Scripts" : "bin");
}

function executable(folder: string, name: string): string {
  return path.join(folder, IS_WINDOWS ? `${name}.exe` : name);
}
