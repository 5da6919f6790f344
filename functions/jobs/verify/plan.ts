/** What a verify reads, and which part of that the table should hold. */

import { DaylakeError } from '../../errors.ts';
import { openTable } from '../../lake/table.ts';
import { startRemedy } from '../../remedies.ts';
import { type Binding, bindTable } from '../../settings/tables/binding.ts';
import { isCaptured } from '../../settings/tables/capture.ts';
import { findColumn } from '../../settings/tables/columns.ts';
import { resolveTable, type Table } from '../../settings/tables/resolve.ts';
import { SYNC_TYPES } from '../../settings/tables/sync-types.ts';
import type { PlanContext, Planned, Skip } from '../job.ts';
import { planFromSource } from '../sync/planning.ts';
import { all } from '../sync/reads/all.ts';
import { log } from '../sync/reads/log.ts';
import type { ReadContext, Scope, ScopeContext } from '../sync/reads/strategy.ts';
import { askedWindow, window } from '../sync/reads/window.ts';
import { startDateOf } from '../sync/reset.ts';
import type { DrainedChanges, ReadPlan, SyncPlan } from '../sync/types.ts';
import { systemColumnsOf } from '../sync/writes/system-columns.ts';
import { planLoaded, stateAfterRepair } from './loaded.ts';
import type { VerifyPlan } from './types.ts';

export async function planVerify(context: PlanContext): Promise<Planned<VerifyPlan> | Skip> {
  const { platform, settings, run } = context;
  const table = resolveTable(settings, run.table);
  const stored = await openTable(platform, table.id);
  let backlog: DrainedChanges | undefined;

  async function planRead(reading: ReadContext): Promise<ReadPlan> {
    refuseUnconvertedRows(reading, stored?.storage.rows ?? 0);
    if (!isCaptured(table)) return (reading.window ? window : all).plan(reading);
    const ofRun = await log.plan(reading);
    if (ofRun.kind !== 'log' || !ofRun.changes) return ofRun;
    backlog = ofRun.changes;
    const scan = await log.plan({ ...reading, saved: {} });
    // Another table's run may have drained the log meanwhile. The replay must start where the backlog ends.
    return scan.kind === 'log' ? { ...scan, coverage: ofRun.coverage, after: backlog.end.segment } : scan;
  }

  const planned = await planFromSource(context, { table, stored }, { scopeOf, mayLoop: false, planRead });
  if ('skip' in planned) return planned;
  const { repair = false } = run.input;
  const { read, write } = planned.plan;
  const plan = {
    ...planned.plan,
    repair,
    write: { ...write, keepsLoadedFiles: repair && write.keepsLoadedFiles },
  };
  if (write.kind === 'swap') return { ...planned, plan };

  const binding = bindTable(table, read.request.description);
  const loaded = await planLoaded(platform, plan, binding, stored);
  const byRow = {
    key: write.kind === 'version' ? streamKey(plan, binding) : write.key,
    orderColumn: (binding.cursor ?? binding.dateColumn)?.name,
    loaded,
    backlog,
  };
  const comparedBy = plan.write.keepsLoadedFiles ? undefined : byRow.key;
  return { ...planned, plan: { ...plan, byRow, comparedBy, state: stateAfterRepair(plan, loaded) } };
}

const unavailable = ({ id }: Table, why: string, needsRun = false): DaylakeError =>
  new DaylakeError('OPERATION_UNAVAILABLE', `"${id}" cannot be verified: ${why}`, {
    remedy: needsRun ? startRemedy('run', id) : undefined,
  });

function scopeOf({ table, syncType, input, currentDate, repartitions }: ScopeContext): Scope {
  const { group, reads } = SYNC_TYPES[syncType];
  if (syncType === 'full-append') {
    throw unavailable(
      table,
      'a full-append table adds every row again in each run, so none of them is the current one.',
    );
  }
  if (repartitions) throw unavailable(table, 'its dateColumn has changed. Run it first.', true);
  if (input.from && group !== 'reload' && reads !== 'window')
    throw unavailable(table, `a ${syncType} table reads no window. Verify it without a range of days.`);
  if (input.from && !table.dateColumn)
    throw unavailable(table, 'it has no dateColumn. Verify it without a range of days.');
  const start = startDateOf(table, syncType);
  return {
    window: askedWindow(input) ?? (start ? { from: start, to: currentDate } : null),
    replacesAll: false,
  };
}

/** Only a run gives the stored rows the system columns of another mode, or makes them unique by a new key. */
function refuseUnconvertedRows({ table, binding, saved: { shape } }: ReadContext, storedRows: number): void {
  if (!shape || storedRows === 0) return;
  if (systemColumnsOf(shape.syncType).length !== systemColumnsOf(binding.syncType).length)
    throw unavailable(table, `its rows are still stored as ${shape.syncType}. Run it first.`, true);
  if (binding.syncType === 'live' && shape.primaryKey.length === 0 && binding.key.length > 0)
    throw unavailable(table, 'it has gained a key. Run it first.', true);
}

/** The lake names of the stream's key. Empty unless the table has all its columns. */
function streamKey({ table, read }: SyncPlan, { columns }: Binding): string[] {
  const { description } = read.request;
  const names = (table.primaryKey ?? description.primaryKey).map((reference) => {
    const source = findColumn(table, description.columns, reference)?.name;
    return columns.find((column) => column.source.name === source)?.name;
  });
  return names.every((name) => name !== undefined) ? names : [];
}
