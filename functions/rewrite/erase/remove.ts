/** Copies files without the rows that have an erased value or key. A file that has no such row is left as it is. */
import type { DataFile } from '../../columns/files/data-file.ts';
import { formatValue } from '../../columns/values.ts';
import { scanSql } from '../../sql/scan.ts';
import { fromDuckDb } from '../../sql/values.ts';
import { readSealed } from '../../state/erasure-request.ts';
import type { FormerField } from '../../state/run-schema.ts';
import { storeCopy } from '../copy/store.ts';
import { keyFromText } from '../keys.ts';
import { namesOf, rowModel } from '../row-model.ts';
import type { Copy } from '../types.ts';
import { readRows, type Workspace, withFiles } from '../workspace.ts';
import { createTable, valueTables } from './tables.ts';
import type { RemoveOutput, RemovePiece } from './types.ts';
import { fieldType, openWanted } from './wanted.ts';

export async function removeRows(workspace: Workspace, piece: RemovePiece): Promise<RemoveOutput> {
  const { target, key, keysSealedIn, isCurrent, versionColumn = 'NULL' } = piece;
  const wanted = await openWanted(workspace, piece);
  const tableOf = valueTables(workspace, wanted);
  const ofKeys: string[] = [];
  if (keysSealedIn) {
    const types = key.map(fieldType);
    const texts = await readSealed<string[][]>(workspace.store, keysSealedIn, wanted.hashKey);
    await createTable(
      workspace,
      'keys',
      types,
      texts.map((each) => keyFromText(types, each)),
    );
    ofKeys.push(`EXISTS (FROM keys WHERE ${key.map(({ id }, at) => `c${at} = f${id}`).join(' AND ')})`);
  }

  const removed: RemoveOutput['removed'] = [];
  const copies: Copy[] = [];
  async function copy(file: DataFile, columns: FormerField[], paths: string[]): Promise<void> {
    const tests = [...ofKeys];
    for (const column of columns)
      tests.push(`EXISTS (FROM ${await tableOf(column)} WHERE c0 = f${column.id})`);
    const strays = columns
      .filter(({ id }) => !target.fields.some((field) => field.id === id))
      .map(({ id, type }) => ({ id, name: `f${id}`, type }));
    const scan = scanSql(paths, [...rowModel(target).columns, ...strays], 'read_order');
    const isErased = tests.join(' OR ');

    const counts = await readRows(
      workspace,
      `SELECT ${versionColumn}, count(*), count(*) FILTER (${isCurrent}) FROM ${scan} WHERE ${isErased} GROUP BY 1`,
    );
    const ofFile = counts.map(([start = null, rows, currentRows]) => ({
      rows: Number(rows),
      currentRows: Number(currentRows),
      version: start === null ? undefined : formatValue('timestamptz', fromDuckDb(start, 'timestamptz')),
    }));
    for (const each of ofFile) removed.push(each);
    if (ofFile.length === 0 || piece.onlyCounts) return;

    const present = target.fields.filter(({ id }) => id in file.stats);
    const copied = { ...target, fields: present.length > 0 ? present : target.fields };
    // NOT IN only marks each row of the scan, and so keeps their order. NOT EXISTS may turn the join round.
    const erased = `SELECT read_order FROM ${scan} WHERE ${isErased}`;
    const kept = {
      sql: `(SELECT ${namesOf(rowModel(copied).columns)} FROM ${scan} WHERE read_order NOT IN (${erased}))`,
      count: ofFile.reduce((left, { rows }) => left - rows, file.rows),
      sortedBy: piece.sortedBy,
    };
    copies.push({
      purpose: 'erasure',
      originals: [file],
      file: await storeCopy(workspace, copied, file, kept),
    });
  }

  for (const { file, columns } of piece.files)
    await withFiles(workspace, [file], (paths) => copy(file, columns, paths));
  return { add: [], remove: [], rowsWritten: 0, warnings: [], copies, removed };
}
