/** Divides the rows of some input files between the key ranges of a merge's pieces. */

import { keyFromText, rangeNumberSql } from '../keys.ts';
import { storeWorkFile } from '../output.ts';
import { namesOf } from '../row-model.ts';
import { asInput, type InputFile } from '../types.ts';
import { readRows, runSql, type Workspace, withFiles } from '../workspace.ts';
import { modelOf, type ReadingRules, readerOf, type SideFile } from './readers.ts';

/** A piece downloads all of a file that it shares, so at least this share of the rows must be its own. */
const LEAST_SHARE_OF_FILE = 1 / 8;

export interface PartitionPiece {
  kind: 'partition';
  reading: ReadingRules;
  files: SideFile[];
  /** The first key of each range but the first, as text. */
  boundaries: string[][];
}

/** For each range that has rows of a file: the range's number, and a file that holds them. */
export type Parts = [range: number, file: InputFile][];

/** Gives the parts of each file, in the order of the files. */
export async function partitionFiles(workspace: Workspace, piece: PartitionPiece): Promise<Parts[]> {
  const parts: Parts[] = [];
  for (const file of piece.files)
    parts.push(await withFiles(workspace, [file], (paths) => partitionFile(workspace, piece, file, paths)));
  return parts;
}

/**
 * Writes one work file for each range that has rows in the file, with the rows in their order. A range whose rows lie
 * close together shares the file as it is instead, and its piece passes over the others' rows.
 */
async function partitionFile(
  workspace: Workspace,
  { reading, boundaries }: PartitionPiece,
  file: SideFile,
  paths: string[],
): Promise<Parts> {
  const { keyTypes } = modelOf(reading);
  const { columns, rows, isUnfiltered } = readerOf(reading, file.side);
  const keys = boundaries.map((texts) => keyFromText(keyTypes, texts));
  const range = `(${rangeNumberSql(keyTypes, keys)})::INTEGER`;
  const found = await readRows(
    workspace,
    `SELECT ${range}, count(*), max(read_order) - min(read_order) FROM ${rows(paths)} GROUP BY 1 ORDER BY 1`,
  );
  const parts: Parts = [];
  const toCopy = new Map<number, number>();
  for (const [index = 0, count = 0, spread = 0] of found.map((row) => row.map(Number))) {
    const mayShare = count >= file.rows * LEAST_SHARE_OF_FILE && spread < 2 * count;
    if (isUnfiltered && (found.length === 1 || mayShare)) parts.push([index, asInput(file)]);
    else toCopy.set(index, count);
  }
  if (toCopy.size === 0) return parts;

  const names = namesOf(columns);
  const isCopied = parts.length > 0 ? `piece IN (${[...toCopy.keys()]})` : 'true';
  // This keeps DuckDB from moving the filter inward, where it would hash a whole row again for each boundary.
  const fence = reading.rules.key.length === 0 ? 'OFFSET 0' : '';
  const placed = `(SELECT ${names}, ${range} AS piece FROM ${rows(paths)} ${fence})`;
  await runSql(workspace, `CREATE TABLE partitioned AS FROM ${placed} WHERE ${isCopied}`);
  for (const [index, count] of toCopy) {
    const select = `SELECT ${names} FROM partitioned WHERE piece = ${index}`;
    parts.push([index, await storeWorkFile(workspace, reading.target, select, columns, count)]);
  }
  await runSql(workspace, 'DROP TABLE partitioned');
  return parts;
}
