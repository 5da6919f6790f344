/** Compares one piece's fresh and stored rows. It takes the piece's key ranges one at a time, as a merge does. */

import type { Field } from '../../columns/types.ts';
import { fetchFiles } from '../../sql/scan.ts';
import { jsonOf } from '../../sql/select-values.ts';
import { duckDbType, exactSql } from '../../sql/values.ts';
import { DIFFERENCE_KINDS, type DifferenceKind, type ShownKey } from '../../state/types.ts';
import { isInRangeSql, keyColumns } from '../keys.ts';
import { sortedFiles } from '../merge/key-ranges.ts';
import { chooseSql, duplicateWarnings, modelOfPiece } from '../merge/merge.ts';
import { storeWorkRows } from '../output.ts';
import { namesOf, type RowModel } from '../row-model.ts';
import type { MergeRules } from '../types.ts';
import { countRows, readRows, runSql, type Workspace, withFiles } from '../workspace.ts';
import { type ComparedRows, type CompareRowsPiece, MOST_SHOWN_KEYS } from './types.ts';
import { compareSql, type RangeSql } from './views.ts';

const MOST_SHOWN_CHARACTERS = 200;

export async function compareRows(workspace: Workspace, piece: CompareRowsPiece): Promise<ComparedRows> {
  const { db, store } = workspace;
  const { target, rules } = piece;
  const model = modelOfPiece(piece);
  const sql = compareSql(piece, model, await chooseSql(workspace, piece, model));
  const [fresh, unsorted] = [
    await fetchFiles(db, store, piece.fresh),
    await fetchFiles(db, store, piece.unsorted),
  ];
  await runSql(workspace, sql.prepare(fresh, unsorted));

  const result: ComparedRows = {
    add: [],
    remove: [],
    rowsWritten: 0,
    warnings: duplicateWarnings(rules, await countRows(workspace, 'superseded')),
    rows: {
      missing: { count: 0, keys: [] },
      different: { count: 0, keys: [] },
      extra: { count: 0, keys: [] },
    },
    key: rules.key,
    rowsLeftOut: 0,
  };
  const lakeNames = sql.shown.map(({ id }) => target.fields.find((field) => field.id === id)?.name ?? '');
  const boundaries = sortedFiles(model.keyTypes, piece.sorted)
    .slice(1)
    .map(({ first }) => first);
  for (let range = 0; range <= boundaries.length; range++) {
    const mayDiffer = await withFiles(workspace, piece.sorted.slice(range, range + 1), (paths) =>
      compareRange(workspace, rules, sql.range(paths, isInRangeSql(model.keyTypes, boundaries, range))),
    );
    if (!mayDiffer) continue;
    await addCounts(workspace, result);
    for (const kind of DIFFERENCE_KINDS) {
      const { count, keys } = result.rows[kind];
      const room = Math.min(count, MOST_SHOWN_KEYS) - keys.length;
      if (room > 0)
        keys.push(...(await firstKeys(workspace, model, { kind, room, columns: sql.shown, lakeNames })));
    }
  }

  const { missing, different } = result.rows;
  if (piece.comparison.savesRows && missing.count + different.count > 0) {
    const columns = model.dataColumns.filter(({ id }) => !piece.dropped.includes(id));
    const select = `SELECT ${namesOf(columns)} FROM ${sql.savedRows}`;
    result.savedRows = await storeWorkRows(
      workspace,
      target,
      select,
      columns,
      missing.count + different.count,
    );
  }
  return result;
}

/** Returns false if the two sides are plainly the same. Otherwise it leaves the table `verdicts`. */
async function compareRange(workspace: Workspace, rules: MergeRules, sql: RangeSql): Promise<boolean> {
  const count = (rows: string): Promise<number> => countRows(workspace, rows);
  if (rules.key.length > 0) {
    await runSql(workspace, sql.doubtUnmatched);
    // If each fresh row has a key of its own and a stored copy, then only further stored rows can differ.
    const allHaveCopies = rules.freshIsUnique && (await count('doubtful')) === 0;
    if (allHaveCopies && (await count(sql.fresh)) === (await count(sql.stored))) return false;
    await runSql(workspace, sql.doubtMiscounted);
    if ((await count('doubtful')) === 0) return false;
  }
  await runSql(workspace, sql.judge);
  return true;
}

async function addCounts(workspace: Workspace, result: ComparedRows): Promise<void> {
  const differs = 'missing + different + extra > 0';
  const [[first = null, last, leftOut, ...counts] = []] = await readRows(
    workspace,
    `SELECT min(first_day) FILTER (${differs}), max(last_day) FILTER (${differs}),
       ${['left_out', ...DIFFERENCE_KINDS].map((name) => `coalesce(sum(${name}), 0)`)}
     FROM verdicts`,
  );
  result.rowsLeftOut += Number(leftOut);
  for (const [index, kind] of DIFFERENCE_KINDS.entries()) result.rows[kind].count += Number(counts[index]);
  if (first === null) return;
  result.differingDays = {
    first: Math.min(Number(first), result.differingDays?.first ?? Infinity),
    last: Math.max(Number(last), result.differingDays?.last ?? -Infinity),
  };
}

interface KeysWanted {
  kind: DifferenceKind;
  room: number;
  columns: Field[];
  lakeNames: string[];
}

async function firstKeys(
  workspace: Workspace,
  { keyTypes }: RowModel,
  { kind, room, columns, lakeNames }: KeysWanted,
): Promise<ShownKey[]> {
  const rows = await readRows(
    workspace,
    `SELECT ${columns.map(({ name, type }) => exactSql(name, type))} FROM verdicts
     WHERE ${kind} > 0 ORDER BY ${keyColumns(keyTypes)} LIMIT ${room}`,
  );
  return rows.map((row) =>
    Object.fromEntries(
      columns.map(({ type }, at) => [lakeNames[at], cutShort(jsonOf(row[at] ?? null, duckDbType(type)))]),
    ),
  );
}

function cutShort(value: unknown): unknown {
  if (typeof value !== 'string' || value.length <= MOST_SHOWN_CHARACTERS) return value;
  // The cut may fall inside a surrogate pair.
  return `${value.slice(0, MOST_SHOWN_CHARACTERS).replace(/[\ud800-\udbff]$/, '')}…`;
}
