/** Picks the stored files that a merge has to read, and tells the sorted files from the others. */

import type { DataFile } from '../../columns/files/data-file.ts';
import type { Field } from '../../columns/types.ts';
import { type CursorOverlap, comparedFields, cursorOverlap, isInOverlap } from '../file-stats.ts';
import { literal } from '../keys.ts';
import type { RowModel } from '../row-model.ts';
import type { LoggedChanges, MergeInput, MergePiece } from '../types.ts';
import { type SortedFile, sortedFiles } from './key-ranges.ts';
import { modelOf, type ReadingRules } from './readers.ts';

export interface MergeInputs {
  reading: ReadingRules;
  model: RowModel;
  /** Stored files that are sorted by this merge's key, with key ranges that do not overlap. */
  sorted: SortedFile[];
  /** All other stored files: those in another order, and those whose system columns must be converted. */
  unsorted: DataFile[];
  /** Fresh files in which the key rises from row to row, with key ranges that do not overlap. */
  sortedFresh: SortedFile[];
}

/** Whether a key range can change although it has no fresh row and no logged change. */
export function readsEveryRange({ rules, changes }: Pick<MergePiece, 'rules' | 'changes'>): boolean {
  if (rules.onlyCompares) return true;
  return changes && !changes.scan ? changes.truncates.length > 0 : rules.missingRows !== 'kept';
}

export function mergeInputs(input: MergeInput, files: DataFile[], storedFields: Field[]): MergeInputs {
  const { target, rules, fresh, changes } = input;
  const overlap = rules.onlyAdds && !rules.onlyCompares && cursorOverlap(input);
  const needed = overlap ? files.filter((file) => isInOverlap(file, overlap)) : files;

  // An append never updates a row. A column added later is null in the stored copy, so comparing it would make the
  // same row look new. With a key, a comparison can tell that it is the same row, and reports it as different.
  const skipsLaterColumns = rules.onlyAdds && !(rules.onlyCompares && rules.key.length > 0);
  const isInEveryStoredFile = (id: number): boolean =>
    !skipsLaterColumns || needed.every((file) => id in file.stats);
  const compared = changes ? loggedFields(input, changes) : comparedFields(target, fresh, rules.absentIsNull);
  const reading: ReadingRules = {
    target,
    rules,
    compared: compared.some(isInEveryStoredFile) ? compared.filter(isInEveryStoredFile) : compared,
    storedFields,
    overlap: overlap ? overlapSql(overlap) : undefined,
    log: changes && { fieldIds: changes.fieldIds, truncates: changes.truncates, scan: changes.scan },
  };
  const model = modelOf(reading);

  const canBeSorted = !rules.onlyAdds && !rules.conversion && !rules.storedWithoutKey;
  const inOrder = needed.filter(
    (file) => canBeSorted && file.keyRange?.first[0]?.startsWith(model.keyPrefix),
  );
  const sorted = sortedFiles(model.keyTypes, inOrder);
  const isSorted = new Set(sorted.map(({ file }) => file));
  return {
    reading,
    model,
    sorted,
    unsorted: needed.filter((file) => !isSorted.has(file)),
    sortedFresh: rules.key.length > 0 ? sortedFiles(model.keyTypes, fresh) : [],
  };
}

/** The ids of the fields that the source has, by the log or by the scan. */
function loggedFields({ target, fresh }: MergeInput, { fieldIds }: LoggedChanges): number[] {
  return comparedFields(target, [], true).filter(
    (id) => id in fieldIds || fresh.some(({ stats }) => id in stats),
  );
}

function overlapSql({ field: { id, type }, lowest }: CursorOverlap): string {
  return `(f${id} IS NULL OR ${lowest === undefined ? 'false' : `f${id} >= ${literal(type, lowest)}`})`;
}
