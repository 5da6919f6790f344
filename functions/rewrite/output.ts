/** Writes a rewrite's files: its result as data files, and what Route hands to Merge as work files. */

import { randomUUID } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import type { DataFile } from '../columns/files/data-file.ts';
import { storeParquetFile } from '../columns/files/store-file.ts';
import type { Field } from '../columns/types.ts';
import { dataFolder, workFolder } from '../lake/paths.ts';
import { quoteName } from '../sql/quote.ts';
import { rowModel } from './row-model.ts';
import type { InputFile, RewriteTarget } from './types.ts';
import { type Workspace, withParquetFile } from './workspace.ts';

export const newDataKey = ({ tableId, runId }: RewriteTarget): string =>
  `${dataFolder(tableId, runId)}${randomUUID()}.parquet`;

/** Stores a relation as one data file, with the columns under their names in the lake. */
export function storeRows(
  workspace: Workspace,
  target: RewriteTarget,
  relation: string,
  expected: { rows: number; day?: number | null },
): Promise<DataFile> {
  const { fields, compression } = target;
  const { columnOf } = rowModel(target);
  const list = fields.map(({ name }) => `rows.${columnOf(name)?.name} AS ${quoteName(name)}`);
  const select = `SELECT ${list} FROM ${relation} AS rows`;
  return withParquetFile(workspace, { select, fields, compression }, (path) =>
    storeParquetFile(workspace.store, newDataKey(target), { path }, { fields, ...expected }),
  );
}

/** Stores a SELECT of `rows` rows, whose columns are `fields`, as a file that only this run reads. */
export function storeWorkFile(
  workspace: Workspace,
  { tableId, runId }: RewriteTarget,
  select: string,
  fields: Field[],
  rows: number,
): Promise<InputFile> {
  const key = `${workFolder(tableId, runId)}parts/${randomUUID()}.parquet`;
  return withParquetFile(workspace, { select, fields }, async (path) => {
    const { size } = await stat(path);
    await workspace.store.write(key, createReadStream(path));
    return { key, rows, bytes: size };
  });
}

/** The same with column statistics, so that a later round can merge the file as it does a Load step's. */
export function storeWorkRows(
  workspace: Workspace,
  { tableId, runId }: RewriteTarget,
  select: string,
  fields: Field[],
  rows: number,
): Promise<DataFile> {
  const key = `${workFolder(tableId, runId)}parts/${randomUUID()}.parquet`;
  return withParquetFile(workspace, { select, fields }, (path) =>
    storeParquetFile(workspace.store, key, { path }, { fields, rows }),
  );
}
