/** Writes the files of a merge's key ranges. */

import type { DataFile } from '../../columns/files/data-file.ts';
import { keyColumns } from '../keys.ts';
import { storeInRanges } from '../ordered-output.ts';
import { rowModel } from '../row-model.ts';
import { END_OF_TIME, type MergePiece } from '../types.ts';
import { runSql, type Workspace } from '../workspace.ts';
import { type FetchedFile, patchFile } from './patch.ts';

/** The rows that a key range is left with. */
export interface RangeRows {
  /** What has become of the paired rows and the fresh ones. */
  resultRows: string;
  /** The rows of the sorted file that were not paired, if any were left out. */
  passedThrough: string[];
  /** The sorted file, if all the paired rows came from it. */
  origin?: FetchedFile;
}

interface RangeWriter {
  writeRange(rows: RangeRows): Promise<void>;
  finish(): Promise<DataFile[]>;
}

/** Rows that no later run can change (ended rows, and appended ones) go into separate files with no key range. */
export function openRangeWriter(workspace: Workspace, piece: MergePiece): RangeWriter {
  const { target, rules } = piece;
  const { endColumn, onlyAdds } = rules;
  const model = rowModel(target, rules.key, piece.compared);
  const { keyTypes, columnOf } = model;
  const endOfTime = `TIMESTAMPTZ '${END_OF_TIME}'`;
  const keys = keyColumns(keyTypes);
  const rowFiles = [...piece.fresh, ...piece.sorted, ...piece.unsorted];
  const similarFiles = rowFiles.length > 0 ? rowFiles : (piece.changes?.files ?? []);
  // A column that the source dropped is left out of the file. If it were stored as nulls and later came back, rows
  // without a key would no longer match their stored copies.
  const leftOut = onlyAdds && rules.key.length === 0 ? piece.dropped : [];
  const fields = target.fields.filter(({ id }) => !leftOut.includes(id));
  const files: DataFile[] = [];
  let hasEndedTable = false;

  async function store(select: string, order: string[], byKey: boolean): Promise<void> {
    const ordering = { order, similarFiles, keyTypes: byKey ? keyTypes : undefined };
    files.push(...(await storeInRanges(workspace, { ...target, fields }, select, ordering)));
  }

  return {
    async writeRange({ resultRows, passedThrough, origin }) {
      const result = `FROM (${resultRows})`;
      // Divided by the cursor, so that the rows that the next run reads again are in few files.
      if (onlyAdds) return store(result, [columnOf(rules.cursorColumn)?.name ?? [], keys].flat(), false);
      const current = endColumn ? `${result} WHERE ${endColumn} = ${endOfTime}` : result;
      const patched = origin && (await patchFile(workspace, target, model, origin, `(${current})`));
      if (patched) files.push(patched);
      else await store([...passedThrough, current].join(' UNION ALL '), keys, true);
      if (!endColumn) return;
      // Ended rows are collected over the whole piece, or scattered changes would leave a small file for each range.
      const collect = hasEndedTable ? 'INSERT INTO ended' : 'CREATE TABLE ended AS';
      await runSql(workspace, `${collect} ${result} WHERE ${endColumn} < ${endOfTime}`);
      hasEndedTable = true;
    },
    async finish() {
      if (hasEndedTable) await store('FROM ended', keys, false);
      return files;
    },
  };
}
