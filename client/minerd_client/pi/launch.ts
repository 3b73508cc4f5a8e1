/** Finds the daemon's socket, and starts the daemon. */

import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { closeSync, openSync, readFileSync, unlinkSync, writeSync } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import { createConnection, type Socket } from "node:net";
import { homedir, tmpdir } from "node:os";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { MinerError } from "./errors.ts";

// Another window may be starting the daemon, or the last one may still be stopping.
const STARTS = 20;
const RETRY_MS = 250;

/** A test holds this equal to `Places` in Python. */
export function places(): { socket: string; state: string; lock: string } {
  const within = (runtime: string, state: string) => ({
    socket: join(runtime, "minerd.sock"),
    state,
    lock: join(state, "minerd.lock"),
  });
  const own = process.env.MINERD_HOME;
  if (own) {
    const home = resolve(own.replace(/^~(?=\/|$)/, homedir()));
    return within(home, join(home, "state"));
  }
  const xdg = (name: string, fallback: string) => {
    const base = process.env[name] ?? "";
    return join(isAbsolute(base) ? base : fallback, "minerd");
  };
  const state = xdg("XDG_STATE_HOME", join(homedir(), ".local", "state"));
  return within(xdg("XDG_RUNTIME_DIR", dirname(state)), state);
}

async function connectTo(path: string): Promise<Socket> {
  // The handshake carries the environment, which is for this user's daemon alone.
  if ((await stat(path)).uid !== process.geteuid?.()) throw new Error(`${path} is not yours.`);
  return new Promise((connected, failed) => {
    const socket = createConnection(path, () => connected(socket)).on("error", failed);
  });
}

/** Gives undefined if no daemon runs. */
export function connect(): Promise<Socket | undefined> {
  const { socket, state, lock } = places();
  return connectTo(socket)
    .catch(async () => connectTo(await readFile(lock, "utf8")))
    .catch(async () => connectTo(await readFile(join(state, "service-socket"), "utf8")))
    .catch(() => undefined);
}

export async function launch(): Promise<Socket> {
  for (let start = 0; start < STARTS; start++) {
    if (!(await spawnDaemon())) await sleep(RETRY_MS);
    const socket = await connect();
    if (socket) return socket;
  }
  throw new Error("minerd does not answer at its socket. Run `miner doctor`.");
}

/** Gives false if another daemon holds the lock. */
async function spawnDaemon(): Promise<boolean> {
  const [program, ...words] = command("minerd", "minerd");
  const daemon = spawn(program, [...words, "--announce"], {
    detached: true,
    stdio: ["ignore", "pipe", "ignore"],
  });
  daemon.on("error", () => {}).unref();
  let said = "";
  for await (const chunk of daemon.stdout) said += chunk;
  if (!said) throw new Error("minerd could not be started. Run `miner setup pi` again.");
  const { error } = JSON.parse(said);
  if (error && error.data.kind !== "already-running") throw new MinerError(error);
  return !error;
}

/** `miner setup pi` records its Python, since Pi's PATH may not have the scripts. */
function command(script: string, module: string): string[] {
  try {
    const recorded = JSON.parse(readFileSync(join(places().state, "launch.json"), "utf8"));
    return [...recorded.slice(0, -1), module];
  } catch {
    return [script];
  }
}

/** The command has started, with all its input, by the time this returns. Pi may then exit. */
export async function runMiner(args: string[], input: string): Promise<void> {
  // A pipe holds too little.
  const path = join(tmpdir(), `minerd-${randomUUID()}`);
  const file = openSync(path, "wx+", 0o600);
  let miner;
  try {
    unlinkSync(path);
    writeSync(file, input, 0);
    const [program, ...words] = command("miner", "minerd_client");
    miner = spawn(program, [...words, ...args], {
      detached: true,
      stdio: [file, "ignore", "ignore"],
    });
  } finally {
    closeSync(file);
  }
  miner.unref();
  const status = await new Promise((ended) => miner.on("exit", ended).on("error", ended));
  if (status !== 0) throw new Error("`miner stats` may say why.");
}
