/** Streams one step's rows: from the source, through the screen, into Parquet files. */

import type { Data } from 'apache-arrow';
import { castColumn, constantColumn } from '../../columns/arrow/cast.ts';
import { rowsIn } from '../../columns/files/data-file.ts';
import { openFileWriter } from '../../columns/files/file-writer.ts';
import { type Batch, type Field, isNumberType } from '../../columns/types.ts';
import { parseValue } from '../../columns/values.ts';
import type { ReadOptions, Source } from '../../connectors/source.ts';
import { DaylakeError, type Warning } from '../../errors.ts';
import { dataFolder, workFolder } from '../../lake/paths.ts';
import { isSelected, isTested, type ResolvedColumn, resolveColumn } from '../../settings/tables/columns.ts';
import { changeSchema, type RunSchema, readSchema } from '../../state/run-schema.ts';
import type { StepContext } from '../job.ts';
import { typingHintsFor, withRowTests } from './describe.ts';
import { nulledWarnings } from './nulled.ts';
import { readStrategy } from './reads/index.ts';
import { columnFinder, type FindColumn } from './reads/row-filter.ts';
import { admitColumns, fieldOf } from './schema.ts';
import { checkErasedColumns } from './screen/erased-columns.ts';
import { openScreen, type Screen } from './screen/index.ts';
import { unseenColumnWarnings } from './screen/tests.ts';
import type { LoadOutput, LoadStep, SyncPlan, WritePlan } from './types.ts';

export interface RowsRead {
  output: LoadOutput;
  rowsRead: number;
  warnings: Warning[];
  next?: unknown;
  snapshotId?: string;
}

/** A column that was read, with its place in the source's batches and the field that it is written as. */
interface PlacedColumn {
  index: number;
  column: ResolvedColumn;
  field: Field;
}

export async function readRows(
  { platform, fence, plan }: StepContext<SyncPlan>,
  source: Source,
  step: LoadStep,
  options: Omit<ReadOptions, 'hints'>,
): Promise<RowsRead> {
  const { catalog, store } = platform;
  const { table, runId, read, write } = plan;
  const request = read.request.days && step.days ? { ...read.request, days: step.days } : read.request;
  const known = await readSchema(catalog, runId);
  const reading = await source.read(request, step.slice, {
    ...options,
    hints: withRowTests(platform, table, typingHintsFor(table, known.fields, plan.before.rows)),
  });
  // A stream without a fixed set of columns shows them only now.
  const columns = reading.columns.map((column) => resolveColumn(table, column));
  if (request.description.openEnded)
    checkErasedColumns(
      table,
      reading.columns.map(({ name }) => name),
    );
  const siblings = request.description.columns.map(({ name }) => name);
  const selected = columns.filter(
    ({ source: { name } }) => !isTested(table, name) || isSelected(table, name, siblings),
  );
  const schema = await changeSchema(catalog, fence, (latest = known, newId) =>
    admitColumns(latest, table, selected, newId),
  );

  const screen = await openScreen(platform, table, columns, plan.hashKey);
  if (screen.tests.length > 0) refuseMisreadNumbers(plan, columns);
  const placed = place(schema, columns);
  // A merge into an empty table may keep these files as they are.
  const stamped = write.keepsLoadedFiles || write.replacesAll || plan.before.rows === 0 ? schema.system : [];
  const fields = placed.map(({ field }) => field);
  const findColumn = columnFinder(table.id, fields);
  const filter = readStrategy(read.kind).openFilter(read, step, findColumn);
  const dayField = fields.find(({ name }) => name === write.partitionColumn);
  const matchedBy = write.kind === 'merge' ? write.key : plan.comparedBy;
  const writer = openFileWriter({
    store,
    folder: write.keepsLoadedFiles ? dataFolder(table.id, runId) : workFolder(table.id, runId),
    fields: [...fields, ...stamped],
    dayFieldId: dayField?.id,
    compression: table.compression,
    ...(matchedBy && {
      keyIds: matchedBy.map((key) => fields.find(({ name }) => name === key)?.id ?? 0),
      sizes: { sortedFileBytes: platform.limits.mergedFileBytes },
    }),
  });

  try {
    let [rowsSent, rowsScreened, rowsKept] = [0, 0, 0];
    for await (const fromSource of reading.batches) {
      options.signal.throwIfAborted();
      const wanted = screen.keep(fromSource);
      rowsSent += fromSource.rows;
      rowsScreened += fromSource.rows - wanted.rows;
      if (wanted.rows === 0) continue;
      refuseUnplaceableRows(plan, fields, dayField);
      const batch = filter.keep({
        rows: wanted.rows,
        columns: placed.map((column) => inFieldType(screen, wanted, column)),
      });
      if (batch.rows === 0) continue;
      refuseNullKeys(plan, batch, findColumn);
      rowsKept += batch.rows;
      await writer.write(withStamps(write, batch, stamped));
    }
    const files = await writer.finish();
    if (rowsIn(files) !== rowsKept) {
      const message = `${rowsKept} rows were read and ${rowsIn(files)} written, so none were committed. Run again.`;
      throw new DaylakeError('ROW_COUNT_MISMATCH', message);
    }

    const { nulled, next, snapshotId, seenTransactions, warnings: ofSource = [] } = reading.outcome();
    const { outsideWindow, ...seen } = filter.seen();
    // The source's greatest cursor value may be in a row that the screen dropped.
    if (rowsScreened > 0) seen.greatestSeen = undefined;
    // Rows outside the window deserve a warning only if the source was asked to filter them out.
    const unexpectedRows = source.filtersRows && request.days ? outsideWindow : undefined;
    const warnings = [...ofSource, ...nulledWarnings(nulled), ...(unexpectedRows ? [unexpectedRows] : [])];
    const storedNames = schema.fields.map((field) => field.source);
    if (rowsSent > 0) warnings.push(...unseenColumnWarnings(table, columns, storedNames));
    return {
      output: { files, seenTransactions, ...seen },
      rowsRead: rowsKept + (unexpectedRows?.count ?? 0),
      warnings,
      next,
      snapshotId,
    };
  } finally {
    await writer.close();
  }
}

function place(schema: RunSchema, columns: ResolvedColumn[]): PlacedColumn[] {
  return columns.flatMap((column, index) => {
    const field = schema.fields.find(({ source }) => source === column.source.name);
    return field ? { index, column, field: fieldOf(field) } : [];
  });
}

function refuseUnplaceableRows(
  { table, write: { partitionColumn } }: SyncPlan,
  fields: Field[],
  dayField: Field | undefined,
): void {
  if (fields.length > 0 && (dayField || !partitionColumn)) return;
  const missing = fields.length === 0 ? 'none of the selected columns' : `no column "${partitionColumn}"`;
  throw new DaylakeError(
    'COLUMN_NOT_FOUND',
    `The rows read for "${table.id}" have ${missing}. Correct the table's settings.`,
  );
}

/** Such a column came as text. With its misfit dropped by the screen, a cast would take 1.234 for a fraction. */
function refuseMisreadNumbers({ table }: SyncPlan, columns: ResolvedColumn[]): void {
  if (table.format?.decimalMark !== ',') return;
  const column = columns.find(
    ({ type, source }) => source.misfit && source.type === 'string' && isNumberType(type),
  );
  if (!column) return;
  const message = `Column "${column.source.name}" is not of the type ${column.type} (${column.source.misfit}). Correct the value, or list it under format.nullValues.`;
  throw new DaylakeError('VALUE_DOES_NOT_FIT', message);
}

function refuseNullKeys({ table, write }: SyncPlan, batch: Batch, findColumn: FindColumn): void {
  const name = write.key.find((key) => findColumn(batch, key, 'primaryKey').data.nullCount > 0);
  if (name === undefined) return;
  const message = `A row has no value in "${name}", which is part of the key of "${table.id}". Fill it in the source, or name another primaryKey.`;
  throw new DaylakeError('NULL_KEY', message, { details: { table: table.id, column: name } });
}

/** A source's column may be narrower than its field, and some readers misread a narrow file. */
function inFieldType(screen: Screen, batch: Batch, { index, column, field }: PlacedColumn): Data {
  const data = screen.stored(batch, index);
  return column.hashed ? data : castColumn(data, column, field.type);
}

function withStamps({ stamps }: WritePlan, { rows, columns }: Batch, stamped: Field[]): Batch {
  const constants = stamped.map(({ name, type }) =>
    constantColumn(type, parseValue(type, stamps[name] ?? '') ?? null, rows),
  );
  return { rows, columns: [...columns, ...constants] };
}
