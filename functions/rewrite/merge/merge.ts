/**
 * Merges one piece, copy-on-write. The piece's sorted files divide its keys into ranges, each from one file's first
 * key up to the next file's. The ranges are merged one at a time, so only one sorted file is on the disk at once, and
 * a file is rewritten only if something in its range has changed.
 */

import type { Warning } from '../../errors.ts';
import { fetchFiles } from '../../sql/scan.ts';
import { applySql } from '../changes/apply.ts';
import { changeReader } from '../changes/log.ts';
import { replaySql } from '../changes/replay.ts';
import { versionsSql } from '../changes/versions.ts';
import { isInRangeSql, keyColumns, keyFromText, rangeNumberSql } from '../keys.ts';
import { namesOf, type RowModel, rowModel } from '../row-model.ts';
import type { MergePiece, MergeRules, PieceOutput } from '../types.ts';
import { countBy, countRows, readRows, runSql, type Workspace, withFiles } from '../workspace.ts';
import { readsEveryRange } from './inputs.ts';
import { sortedFiles } from './key-ranges.ts';
import { dropStoredCopies } from './new-rows.ts';
import { openRangeWriter } from './range-writer.ts';
import { keyedRowsSql, type MergeSql, mergeSql } from './views.ts';

export async function mergeRows(workspace: Workspace, piece: MergePiece): Promise<PieceOutput> {
  const { rules } = piece;
  const { missingRows, onlyAdds } = rules;
  const model = modelOfPiece(piece);
  const { keyTypes } = model;
  const sql = await chooseSql(workspace, piece, model);
  const hasMixedColumns = piece.unsorted.some((file) => file.alsoCompared);
  const toPair = hasMixedColumns ? [] : piece.unsorted;
  await runSql(workspace, sql.prepareUnsorted(await fetchFiles(workspace.db, workspace.store, toPair)));
  await runSql(workspace, sql.prepareFresh(await fetchFiles(workspace.db, workspace.store, piece.fresh)));
  if (hasMixedColumns) await dropStoredCopies(workspace, model, piece);

  const [, ...later] = sortedFiles(keyTypes, piece.sorted);
  const boundaries = later.map(({ first }) => first);
  const rowsByRange = (rows: string): Promise<Map<number, number>> =>
    countBy(workspace, rangeNumberSql(keyTypes, boundaries), rows);
  const fresh = readsEveryRange(piece) ? undefined : await rowsByRange('fresh');
  const unsorted = onlyAdds ? new Map() : await rowsByRange('unsorted');

  const writer = openRangeWriter(workspace, piece);
  const remove = [...piece.repartitioned];
  const currentRows = { stored: 0, missing: 0, after: 0 };
  let rowsWritten = 0;

  /** Returns whether the range was written again. */
  async function mergeRange(range: number, sortedPaths: string[]): Promise<boolean> {
    const condition = isInRangeSql(keyTypes, boundaries, range);
    const { mayChange, passedThrough } = divideSorted(piece, model, sortedPaths, condition);
    // `CREATE OR REPLACE` alone would hold two ranges in memory at once.
    await runSql(workspace, `DROP TABLE IF EXISTS paired; ${sql.pair(mayChange, condition)}`);
    const incoming = await countRows(workspace, 'incoming');
    const missing = missingRows === 'kept' ? 0 : await countRows(workspace, 'missing');
    if (missingRows !== 'kept') {
      const { stored, lost, kept } = await countCurrentRows(workspace);
      currentRows.stored += stored;
      currentRows.missing += lost;
      currentRows.after +=
        kept + (sql.currentIncoming ? await countRows(workspace, sql.currentIncoming) : incoming);
    }
    if (incoming + missing === 0 && !unsorted.has(range)) return false;
    const [file, path] = [piece.sorted[range], sortedPaths[0]];
    const origin = file && path && !unsorted.has(range) ? { file, path } : undefined;
    await writer.writeRange({ resultRows: sql.resultRows, passedThrough, origin });
    rowsWritten += incoming + (missingRows === 'marked' ? missing : 0);
    return true;
  }

  for (let range = 0; range <= boundaries.length; range++) {
    if (fresh && !fresh.has(range) && !unsorted.has(range)) continue;
    const stored = piece.sorted.slice(range, range + 1);
    if (await withFiles(workspace, stored, (paths) => mergeRange(range, paths))) remove.push(...stored);
  }

  const warnings = duplicateWarnings(rules, await countRows(workspace, 'superseded'));
  return { add: await writer.finish(), remove, rowsWritten, warnings, currentRows };
}

/**
 * Where only the fresh keys can change, a sorted file's other rows are not paired, which would hold them in memory.
 * They go straight from the old file into the new one.
 */
function divideSorted(
  piece: MergePiece,
  model: RowModel,
  paths: string[],
  condition: string,
): { mayChange: string; passedThrough: string[] } {
  const rows = keyedRowsSql(model, paths);
  if (paths.length === 0 || readsEveryRange(piece)) return { mayChange: rows, passedThrough: [] };
  const keys = keyColumns(model.keyTypes);
  const joined = (how: string): string =>
    `FROM ${rows} ${how} JOIN (SELECT ${keys} FROM fresh WHERE ${condition}) USING (${keys})`;
  return {
    mayChange: `(${joined('SEMI')})`,
    passedThrough: [`SELECT ${[...namesOf(model.columns), ...keys]} ${joined('ANTI')}`],
  };
}

/** A file may be handed to several pieces, so each reads only the rows of its own keys. */
export function modelOfPiece({ target, rules, compared, bounds }: Omit<MergePiece, 'kind'>): RowModel {
  const model = rowModel(target, rules.key, compared);
  if (!bounds) return model;
  const boundaries = [bounds.from, bounds.to].flatMap((texts) =>
    texts ? [keyFromText(model.keyTypes, texts)] : [],
  );
  const condition = isInRangeSql(model.keyTypes, boundaries, bounds.from ? 1 : 0);
  return { ...model, withKey: (rows) => `(FROM ${model.withKey(rows)} WHERE ${condition})` };
}

export async function chooseSql(
  { db, store }: Workspace,
  { rules, changes }: Pick<MergePiece, 'rules' | 'changes'>,
  model: RowModel,
): Promise<MergeSql> {
  if (!changes || (changes.scan && changes.files.length === 0)) return mergeSql(rules, model);
  const rows = changeReader(model, changes).rows(await fetchFiles(db, store, changes.files));
  if (changes.scan) return replaySql(rules, model, changes, rows);
  return (rules.versionRows ? versionsSql : applySql)(rules, model, changes, rows);
}

/** Counts a key range's current stored rows, those whose key is left without one, and those that stay as they are. */
async function countCurrentRows(workspace: Workspace): Promise<Record<'stored' | 'lost' | 'kept', number>> {
  const [[stored, lost, kept] = []] = await readRows(
    workspace,
    `SELECT count(*), count(*) FILTER (NOT ends_current), count(*) FILTER (outcome = 'unchanged')
     FROM paired WHERE is_current`,
  );
  return { stored: Number(stored), lost: Number(lost), kept: Number(kept) };
}

export function duplicateWarnings(rules: MergeRules, count: number): Warning[] {
  if (count === 0) return [];
  const recency = rules.cursorColumn ?? rules.dateColumn;
  const [identity, winner] = rules.onlyAdds
    ? [[...rules.key, recency], 'the last one read']
    : [rules.key, recency ? `the one with the greatest ${recency}` : 'the last one read'];
  const message =
    `Some rows had the same (${identity.join(', ')}) as another, and only ${winner} was kept. ` +
    'If they are different rows, set "primaryKey" to columns that tell them apart.';
  return [{ code: 'DUPLICATE_KEYS', message, count }];
}
