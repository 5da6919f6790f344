/** The SQL that reads a merge's input files, each side under the target's columns and with its key. */

import type { Field } from '../../columns/types.ts';
import { scanSql } from '../../sql/scan.ts';
import { type ChangeLog, changeReader } from '../changes/log.ts';
import { keyColumns } from '../keys.ts';
import { type RowModel, type RowReader, rowModel } from '../row-model.ts';
import { asInput, type InputFile, type MergeContext } from '../types.ts';
import { keyedRowsSql } from './views.ts';

type Side = 'fresh' | 'changes' | 'stored';

export type SideFile = InputFile & { side: Side };

export const onSide =
  (side: Side) =>
  (file: InputFile): SideFile => ({ ...asInput(file), side });

/** All that the readers depend on, as plain JSON. */
export interface ReadingRules extends MergeContext {
  /** The ids of the fields that tell whether two rows are the same. */
  compared: number[];
  storedFields: Field[];
  /** A SQL condition for the stored rows that an append may have read again. */
  overlap?: string;
  log?: ChangeLog;
}

export const modelOf = ({ target, rules, compared }: ReadingRules): RowModel =>
  rowModel(target, rules.key, compared);

export function readerOf(reading: ReadingRules, side: Side, model = modelOf(reading)): RowReader {
  const { rules, overlap, log } = reading;
  const { columns } = model;
  const scan = (paths: string[]): string => scanSql(paths, columns, 'read_order');
  if (side === 'changes' && log) return changeReader(model, log);
  if (side !== 'stored') return { columns, isUnfiltered: true, rows: (paths) => keyedRowsSql(model, paths) };

  const stored = conversionOf(reading, model) ?? scan;
  const conditions = keyColumns(model.keyTypes)
    .map((name) => `${name} IS NOT NULL`)
    .concat(overlap ?? []);
  return {
    columns,
    // The rows of a comparison are neither converted nor limited to an overlap.
    isUnfiltered: Boolean(rules.onlyCompares),
    rows: (paths) => `(FROM ${model.withKey(stored(paths))} WHERE ${conditions.join(' AND ')})`,
  };
}

/** Reads stored rows that have other system columns, and computes the target's system columns from those. */
function conversionOf(
  { rules: { conversion }, storedFields }: ReadingRules,
  model: RowModel,
): RowReader['rows'] | undefined {
  if (!conversion) return undefined;
  const former = storedFields.filter(({ name }) => conversion.formerColumns.includes(name));
  return (paths) =>
    `(SELECT * REPLACE (${conversion.systemColumns}) FROM ${scanSql(paths, [...model.columns, ...former], 'read_order')})`;
}
