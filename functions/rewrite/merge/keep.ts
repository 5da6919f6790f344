/**
 * A first load whose rows were read in key order has nothing to merge. Load has written files that are sorted, hold
 * each key once and do not overlap, and they become the table's own as they are.
 */

import { bytesIn, type DataFile, rowsIn } from '../../columns/files/data-file.ts';
import { storeParquetFile } from '../../columns/files/store-file.ts';
import type { Field } from '../../columns/types.ts';
import { parseValue } from '../../columns/values.ts';
import type { Limits } from '../../platform/ports.ts';
import { boundOf } from '../file-stats.ts';
import { newDataKey } from '../output.ts';
import { packFiles } from '../pieces.ts';
import type { MergeInput, PieceOutput, RewriteTarget } from '../types.ts';
import { type Workspace, withFiles } from '../workspace.ts';
import type { MergeInputs } from './inputs.ts';

export interface KeepPiece {
  kind: 'keep';
  target: RewriteTarget;
  files: DataFile[];
}

/** For a table with no current rows. Undefined unless the fresh files are just what a merge would write. */
export function keepPieces(
  { pieceBytes, mergedFileBytes }: Limits,
  { target, rules, fresh, changes }: MergeInput,
  { sortedFresh }: MergeInputs,
): KeepPiece[] | undefined {
  if (changes?.files.length || rules.onlyAdds || sortedFresh.length < fresh.length) return undefined;
  const hasUsualSizes =
    bytesIn(fresh) >= (fresh.length * mergedFileBytes) / 4 &&
    fresh.every(({ bytes }) => bytes < 2 * mergedFileBytes);
  const isComplete = (file: DataFile): boolean =>
    target.fields.every((field) =>
      target.systemColumns.includes(field.name)
        ? holdsOnly(file, field, rules.stamps[field.name])
        : field.id in file.stats,
    );
  if (!hasUsualSizes || !fresh.every(isComplete)) return undefined;
  return packFiles(fresh, pieceBytes).map((files) => ({ kind: 'keep', target, files }));
}

/** A table that follows a log learns its run's time only after Load, so the stamps that Load wrote may be wrong. */
function holdsOnly(file: DataFile, field: Field, stamp = ''): boolean {
  const value = parseValue(field.type, stamp);
  const bounds = [boundOf(file, field, 'lower'), boundOf(file, field, 'upper')];
  return value !== undefined && file.stats[field.id]?.nulls === 0 && bounds.every((bound) => bound === value);
}

/** Copies the files from the run's work folder into its data folder. */
export async function keepFiles(workspace: Workspace, { target, files }: KeepPiece): Promise<PieceOutput> {
  const add: DataFile[] = [];
  for (const file of files) {
    const key = newDataKey(target);
    const copy = await withFiles(workspace, [file], ([path = '']) =>
      storeParquetFile(workspace.store, key, { path }, { fields: target.fields, rows: file.rows }),
    );
    add.push({ ...file, key: copy.key });
  }
  const rows = rowsIn(add);
  return {
    add,
    remove: [],
    rowsWritten: rows,
    warnings: [],
    currentRows: { stored: 0, missing: 0, after: rows },
  };
}
