/** Runs steps in worker threads, one at a time in each, so that they use every core and bounded memory. */
import { availableParallelism } from 'node:os';
import { setFlagsFromString } from 'node:v8';
import { Worker } from 'node:worker_threads';
import pLimit, { type LimitFunction } from 'p-limit';
import type { LakeHome } from '../../functions/platform/local/home.ts';
import type { FunctionName, Invoke } from './handlers.ts';
import { openThisThread } from './this-thread.ts';
import type { Call, Message, Reply, WorkerData } from './worker.ts';

export interface Pool {
  invoke: Invoke;
  /** Starts a worker ahead of its first step. */
  warmUp(): void;
  close(): Promise<void>;
}

/**
 * These steps hold rows in memory. The others are brief and have their own queue, so that Close never waits
 * behind these.
 */
const HEAVY: FunctionName[] = ['drain', 'load', 'merge', 'send'];
const MAX_HEAVY_STEPS = Math.min(Math.max(availableParallelism(), 2), 4);
/** Each merge has a DuckDB of its own, which takes about 230 MB. */
const MAX_MERGE_STEPS = 2;
const MAX_LIGHT_STEPS = 4;
/** These steps may sit waiting for a source or destination that is locked or does not answer. */
const MAY_WAIT: FunctionName[] = ['plan', 'drain', 'load', 'send', 'workflow'];
const IDLE_CHECK_MS = 2000;
const IDLE_UTILIZATION = 0.05;
const EXIT_TIMEOUT_MS = 10_000;

const V8_FLAGS = [
  // Buffers count against this size. At the default, a load has a full garbage collection every few batches.
  '--initial-old-space-size=64',
  // For `worker.ts`, to free a Load step's buffers.
  '--expose-gc',
  // Node 20 otherwise optimizes much code that is hardly used, in every thread. Later versions refuse this flag.
  ...(process.version.startsWith('v20.') ? ['--interrupt-budget=600000'] : []),
].join(' ');

export function createPool(workerFile: URL, home: LakeHome): Pool {
  const all = new Set<Worker>();
  const idle: Worker[] = [];
  const [heavy, merges, light] = [pLimit(MAX_HEAVY_STEPS), pLimit(MAX_MERGE_STEPS), pLimit(MAX_LIGHT_STEPS)];

  // Hold only waits, and must run while the Load steps fill the pool. A worker of its own would cost memory.
  const inThisThread = openThisThread(home);

  function spawn(preload: FunctionName[] = []): Worker {
    setFlagsFromString(V8_FLAGS);
    const worker = new Worker(workerFile, {
      workerData: { home, stepsAtOnce: MAX_HEAVY_STEPS, preload } satisfies WorkerData,
    });
    // A step under way hears of the error itself. An idle worker that dies is only forgotten.
    worker.on('error', () => undefined);
    worker.once('exit', () => all.delete(worker));
    all.add(worker);
    return worker;
  }

  /**
   * Holds a place in `limit` until the step ends, or until its thread is idle on I/O, so that other tables'
   * steps can run.
   */
  function call(limit: LimitFunction, message: Call): Promise<unknown> {
    return new Promise((resolve, reject) =>
      limit(async () => {
        let worker = idle.pop();
        while (worker && !all.has(worker)) worker = idle.pop();
        worker ??= spawn();
        const result = answer(worker, message).then(resolve, reject);
        await (MAY_WAIT.includes(message.name) ? untilEndedOrIdle(worker, result) : result);
      }).catch(reject),
    );
  }

  async function answer(worker: Worker, message: Call): Promise<unknown> {
    const reply = await ask(worker, message);
    idle.push(worker);
    if ('result' in reply) return reply.result;
    throw Object.assign(new Error(reply.error.message), { name: reply.error.name });
  }

  return {
    invoke(name, event) {
      if (name === 'hold') return inThisThread.invoke(name, event);
      const inTurn = (): Promise<unknown> => call(HEAVY.includes(name) ? heavy : light, { name, event });
      // A core is free during Plan, so the worker for a second Load step starts then. The first stays next in line.
      if (name === 'plan' && all.size === 1 && availableParallelism() > 1) idle.unshift(spawn(['load']));
      return name === 'merge' ? merges(inTurn) : inTurn();
    },
    warmUp() {
      if (all.size === 0) idle.push(spawn(['plan', 'load']));
    },
    async close() {
      await Promise.all([inThisThread.close(), ...[...all].map(end)]);
    },
  };
}

async function untilEndedOrIdle({ performance }: Worker, ended: Promise<void>): Promise<void> {
  let timer: NodeJS.Timeout | undefined;
  const isIdle = new Promise<void>((resolve) => {
    let last = performance.eventLoopUtilization();
    timer = setInterval(() => {
      const { utilization, idle } = performance.eventLoopUtilization(last);
      if (idle > 0 && utilization < IDLE_UTILIZATION) resolve();
      last = performance.eventLoopUtilization();
    }, IDLE_CHECK_MS);
  });
  await Promise.race([ended, isIdle]);
  clearInterval(timer);
}

/** A thread that is terminated while it loads a native addon aborts the process, so it is asked to leave first. */
async function end(worker: Worker): Promise<void> {
  const timer = setTimeout(() => worker.terminate(), EXIT_TIMEOUT_MS);
  await new Promise((exited) => worker.once('exit', exited).postMessage('leave' satisfies Message));
  clearTimeout(timer);
}

function ask(worker: Worker, message: Call): Promise<Reply> {
  return new Promise((resolve, reject) => {
    const onExit = (): void => reject(new Error('A worker thread ended in the middle of a step.'));
    worker.once('error', reject).once('exit', onExit);
    worker.once('message', (reply: Reply) => {
      worker.off('error', reject).off('exit', onExit);
      resolve(reply);
    });
    worker.postMessage(message);
  });
}
