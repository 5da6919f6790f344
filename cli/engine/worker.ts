/** A worker thread: what one Lambda instance is on AWS. */
import { setTimeout as sleep } from 'node:timers/promises';
import { getHeapStatistics } from 'node:v8';
import { parentPort, workerData } from 'node:worker_threads';
import type { LakeHome } from '../../functions/platform/local/home.ts';
import { localPlatform } from '../../functions/platform/local/index.ts';
import { callHandler, type FunctionName, HANDLERS } from './handlers.ts';

export interface WorkerData {
  home: LakeHome;
  stepsAtOnce: number;
  /** Loaded while the worker has nothing else to do. */
  preload: FunctionName[];
}

export interface Call {
  name: FunctionName;
  event: unknown;
}

export type Message = Call | 'leave';

export type Reply = { result: unknown } | { error: { name: string; message: string } };

const { home, stepsAtOnce, preload }: WorkerData = workerData;
const platform = localPlatform(home);
platform.limits = { ...platform.limits, stepsAtOnce };

/** A stopped step takes up to two seconds to notice, and three more to end its statement on the source. */
const LET_GO_MS = 6000;
const USE_A_SOURCE: FunctionName[] = ['plan', 'drain', 'load'];
let usingSource: Promise<unknown> | undefined;

const GARBAGE_BYTES = 16 * 2 ** 20;
const FREE_AFTER_MS = 100;

/** A merge gives V8 no cause to collect garbage, so a Load step's buffers would stay beside DuckDB's memory. */
function freeBuffers(): void {
  if (getHeapStatistics().external_memory > GARBAGE_BYTES) globalThis.gc?.();
}

parentPort?.on('message', async (message: Message) => {
  if (message === 'leave') {
    await Promise.race([usingSource, sleep(LET_GO_MS)]);
    // In a worker, this ends only its own thread.
    process.exit();
  }
  const reply: Promise<Reply> = callHandler(platform, message.name, message.event).then(
    (result) => ({ result }),
    (error: Error) => ({ error: { name: error.name, message: error.message } }),
  );
  if (USE_A_SOURCE.includes(message.name)) usingSource = reply;
  parentPort?.postMessage(await reply);
  // Not at once, which would hold up the Commit of a run that needs no merge.
  if (message.name === 'load') setTimeout(freeBuffers, FREE_AFTER_MS);
});

for (const name of preload) await HANDLERS[name]();
