/**
 * The SQL that compares fresh rows with the current stored ones. It compares the values themselves, in one pass over
 * each side. All that follows works only on the rows that were not matched.
 *
 * | Table | Holds, for one key range |
 * |---|---|
 * | `doubtful` | In a table with a key: the keys whose rows may differ |
 * | `unmatched` | Each row that one side has more copies of. Its `surplus` is above 0 if that side is the fresh one. |
 * | `verdicts` | For each key of those rows, how many are `missing`, `different`, `extra` and `left_out` |
 */

import type { Field } from '../../columns/types.ts';
import { keyColumns } from '../keys.ts';
import { allEqual, haveSameValues, keyedRowsSql, type MergeSql, storedRowsSql } from '../merge/views.ts';
import { namesOf, type RowModel, rowBytes } from '../row-model.ts';
import { loadedSql } from './loaded.ts';
import type { CompareRowsPiece } from './types.ts';

export interface CompareSql {
  shown: Field[];
  /** Creates the views of the piece's fresh and unsorted rows, and `superseded`, as a merge does. */
  prepare(freshPaths: string[], unsortedPaths: string[]): string;
  /** For one key range: its sorted file, if any, and the other rows that meet `condition`. */
  range(sortedPaths: string[], condition: string): RangeSql;
  /** After the last range: the fresh rows that were missing or different, if the comparison saves them. */
  savedRows: string;
}

/** Two relations: a key range's fresh rows, and its current stored ones. */
interface Sides {
  fresh: string;
  stored: string;
}

export interface RangeSql extends Sides {
  /** Creates `doubtful`, with the keys of the fresh rows that have no stored copy. Only for a table with a key. */
  doubtUnmatched: string;
  /** Adds the keys that do not have one row on each side. */
  doubtMiscounted: string;
  /** Creates `unmatched` and `verdicts`. */
  judge: string;
}

export function compareSql(
  { rules, comparison }: CompareRowsPiece,
  model: RowModel,
  merge: MergeSql,
): CompareSql {
  const { keysRepeat, addedAt, savesRows } = comparison;
  const hasKey = rules.key.length > 0;
  const keys = keyColumns(model.keyTypes);
  const loaded = loadedSql(comparison, model);
  const shown = comparison.shown.flatMap((name) => model.columnOf(name) ?? []);
  const cursor = model.columnOf(rules.cursorColumn);
  const position = namesOf([loaded.column ?? cursor ?? []].flat());
  const carried = [...new Set([...keys, ...namesOf(shown), ...position])];
  // Without a primary key, the key stands for all the values.
  const values = hasKey ? rowBytes(model.compared) : 'true';
  const identity = [...keys, ...position];
  const sameIn = model.columns.filter(
    (column) => model.compared.includes(column) || carried.includes(column.name),
  );

  function prepareFresh(paths: string[]): string {
    if (hasKey ? !keysRepeat : savesRows) return merge.prepareFresh(paths);
    // The key of a whole row is costly, so it is computed once for all the ranges.
    const fresh = hasKey ? 'VIEW fresh AS' : `TABLE fresh AS SELECT ${carried}`;
    return `CREATE TABLE superseded (read_order BIGINT); CREATE ${fresh} FROM ${keyedRowsSql(model, paths)}`;
  }

  const keepsOldRows = hasKey && addedAt !== undefined && cursor !== undefined;
  const keyOf = (rows: string): string[] => keys.map((name) => `${rows}.${name}`);
  const onlyDoubtful = hasKey ? `SEMI JOIN doubtful ON ${allEqual(keyOf('side'), keyOf('doubtful'))}` : '';
  const side = (rows: string, sign: number): string =>
    `SELECT ${carried}, ${values} AS all_values, ${sign} AS sign FROM ${rows} AS side ${onlyDoubtful}`;

  function sidesOf(sortedPaths: string[], condition: string): Sides {
    const stored = `(FROM ${storedRowsSql(rules, keyedRowsSql(model, sortedPaths), condition)} WHERE is_current)`;
    return {
      fresh: `(FROM fresh WHERE ${condition})`,
      stored: keepsOldRows ? `(FROM ${stored} ANTI JOIN outdated USING (read_order))` : stored,
    };
  }

  const isCopy = [
    ...keys.map((key) => `stored.${key} = fresh.${key}`),
    haveSameValues(sameIn, 'stored', 'fresh'),
  ];

  function unmatched({ fresh, stored }: Sides): string {
    const surplus = `(
      SELECT ${carried}, sum(sign)::BIGINT AS surplus
      FROM (${side(fresh, 1)} UNION ALL ${side(stored, -1)})
      GROUP BY ${carried}, all_values HAVING surplus <> 0)`;
    // A row that was changed in place is no late arrival: the table has its key with the same cursor value or date.
    const wasStored = `bool_or(surplus < 0) OVER (PARTITION BY ${identity})`;
    return `
      SELECT *, surplus > 0 AND (${loaded.isBeyond} OR (${loaded.isOpen} AND NOT ${wasStored})) AS is_left_out,
        ${loaded.isOutside} AS is_outside, ${loaded.day} AS day
      FROM ${surplus}`;
  }

  const copies = (condition: string): string =>
    `coalesce(sum(abs(surplus)) FILTER (${condition}), 0)::BIGINT`;
  // A stored row is not extra if the source has moved it to where no run has read yet.
  const verdicts = `
    SELECT *, least(in_source, in_table) AS different, in_source - different AS missing,
      greatest(0, least(in_table - different - left_out, in_table_inside)) AS extra
    FROM (
      SELECT ${[...keys, ...namesOf(shown).map((name) => `any_value(${name}) AS ${name}`)]},
        ${copies('surplus > 0 AND NOT is_left_out')} AS in_source, ${copies('is_left_out')} AS left_out,
        ${copies('surplus < 0')} AS in_table, ${copies('surplus < 0 AND NOT is_outside')} AS in_table_inside,
        min(day) FILTER (NOT is_outside) AS first_day, max(day) FILTER (NOT is_outside) AS last_day
      FROM unmatched GROUP BY ${keys})`;

  const isWanted = allEqual(
    identity.map((name) => `fresh.${name}`),
    identity.map((name) => `wanted.${name}`),
  );
  return {
    shown,

    prepare: (freshPaths, unsortedPaths) => `
      ${merge.prepareUnsorted(unsortedPaths)};
      ${prepareFresh(freshPaths)};
      ${keepsOldRows ? `CREATE TABLE outdated AS ${outdatedSql(keys, cursor.name, addedAt, rules.freshIsUnique)};` : ''}
      CREATE TABLE wanted AS SELECT ${identity}, 0::BIGINT AS surplus FROM fresh LIMIT 0`,

    range(sortedPaths, condition) {
      const { fresh, stored } = sidesOf(sortedPaths, condition);
      return {
        fresh,
        stored,
        doubtUnmatched: `
          CREATE OR REPLACE TABLE doubtful AS
          SELECT ${keys} FROM ${fresh} AS fresh ANTI JOIN ${stored} AS stored ON ${isCopy.join(' AND ')}`,
        doubtMiscounted: `
          INSERT INTO doubtful
          SELECT ${keys} FROM (SELECT ${keys}, 1 AS sign FROM ${fresh} UNION ALL SELECT ${keys}, -1 FROM ${stored})
          GROUP BY ${keys} HAVING count(*) <> 2 OR sum(sign) <> 0`,
        judge: `
          CREATE OR REPLACE TABLE unmatched AS ${unmatched({ fresh, stored })};
          CREATE OR REPLACE TABLE verdicts AS ${verdicts};
          INSERT INTO wanted SELECT ${identity}, surplus FROM unmatched WHERE ${savesRows} AND surplus > 0 AND NOT is_left_out`,
      };
    },

    // Of equal rows, a merge gives the low numbers to those that the table has.
    savedRows: `(
      SELECT fresh.* FROM fresh JOIN wanted ON ${isWanted}
      ${hasKey ? '' : 'QUALIFY row_number() OVER (PARTITION BY fresh.k0 ORDER BY nth DESC) <= surplus'})`,
  };
}

/**
 * The stored rows that are not current, in a table that keeps all of a key's rows. The current one was added last.
 * Where the source itself has earlier rows for a key, each of those has a current row too, with its cursor value.
 */
function outdatedSql(keys: string[], cursor: string, addedAt: string, freshIsUnique = false): string {
  const identity = [...keys, cursor];
  // If no key repeats in the source, there are no earlier rows to look for.
  const earlier = `(
    SELECT ${identity}, read_order AS earlier_row FROM fresh WHERE ${!freshIsUnique}
    QUALIFY row_number() OVER (PARTITION BY ${keys} ORDER BY ${cursor} DESC NULLS LAST) > 1)`;
  const of = (rows: string, names: string[]): string[] => names.map((name) => `${rows}.${name}`);
  return `
    SELECT read_order
    FROM unsorted LEFT JOIN ${earlier} AS earlier ON ${allEqual(of('unsorted', identity), of('earlier', identity))}
    QUALIFY row_number() OVER (
      PARTITION BY ${of('unsorted', keys)}, earlier_row ORDER BY ${addedAt} DESC, unsorted.${cursor} DESC NULLS LAST) > 1`;
}
