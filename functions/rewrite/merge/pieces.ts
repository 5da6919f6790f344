/**
 * Splits a merge into pieces by key range, and gives each its rows. It runs in the Route step. A file that is sorted by
 * the key is placed by its key range, unread. Each other file is read twice, once to sample its keys and once to
 * partition it, so the work is proportional to the number of rows, however their keys are scattered. `preparation.ts`
 * has that done by Merge steps.
 */

import { bytesIn, type DataFile } from '../../columns/files/data-file.ts';
import { formatKey } from '../../columns/keys.ts';
import type { Field } from '../../columns/types.ts';
import { refuseNullKeys, withoutSeenTruncates } from '../changes/log.ts';
import { fillUnchangedValues, mayLackValues } from '../changes/unchanged-values.ts';
import { packFiles } from '../pieces.ts';
import { asInput, type MergeInput, type MergePiece, type RewritePlatform } from '../types.ts';
import { withWorkspace } from '../workspace.ts';
import { findBoundaries, WEIGHT_OF_UNSORTED } from './boundaries.ts';
import { type MergeInputs, mergeInputs, readsEveryRange } from './inputs.ts';
import { type KeepPiece, keepPieces } from './keep.ts';
import { rangeOf } from './key-ranges.ts';
import { alsoCompared } from './new-rows.ts';
import type { PartitionPiece, Parts } from './partition.ts';
import { once, resultsOf } from './preparation.ts';
import { onSide, type SideFile } from './readers.ts';

/** A larger sorted file is too coarse a measure of where its rows lie, and is sampled like any other. */
const MOST_SHARE_OF_PIECE = 1 / 4;

/** The pieces that merge a run's rows into the table. */
export async function mergePieces(
  platform: RewritePlatform,
  given: MergeInput,
  stored: DataFile[],
  storedFields: Field[],
): Promise<MergePiece[] | KeepPiece[]> {
  const input = withoutSeenTruncates(given);
  const kept =
    stored.length === 0 ? keepPieces(platform.limits, input, mergeInputs(input, [], [])) : undefined;
  return kept ?? keyRangePieces(platform, input, stored, storedFields);
}

export async function keyRangePieces(
  platform: RewritePlatform,
  given: MergeInput,
  stored: DataFile[],
  storedFields: Field[],
): Promise<MergePiece[]> {
  const input = withoutSeenTruncates(given);
  const inputs = mergeInputs(input, stored, storedFields);
  const { rules, fresh, changes } = input;
  const hasInput = fresh.length > 0 || Boolean(changes?.files.length);
  if (!hasInput && (!readsEveryRange(input) || stored.length === 0)) return [];

  const logged = await loggedFiles(platform, input, inputs);
  const { unsorted } = inputs;
  const sorted = inputs.sorted.map(({ file }) => file);
  const weight = bytesIn(sorted) + bytesIn([...fresh, ...logged, ...unsorted]) * WEIGHT_OF_UNSORTED;
  const fitsOnePiece = weight <= platform.limits.pieceBytes;
  if (!fitsOnePiece || (unsorted.length > 0 && !rules.onlyCompares))
    return partitioned(platform, input, inputs, logged, fitsOnePiece);

  const piece = emptyPiece(input, inputs);
  piece.changes?.files.push(...logged.map(asInput));
  return [{ ...piece, fresh: fresh.map(asInput), sorted, unsorted: unsorted.map(asInput) }];
}

async function partitioned(
  platform: RewritePlatform,
  input: MergeInput,
  inputs: MergeInputs,
  logged: DataFile[],
  fitsOnePiece: boolean,
): Promise<MergePiece[]> {
  const { pieceBytes } = platform.limits;
  const { rules, fresh } = input;
  const { model, reading, unsorted } = inputs;
  const known = inputs.sortedFresh.filter(({ bytes }) => bytes <= pieceBytes * MOST_SHARE_OF_PIECE);
  const isKnown = new Set(known.map(({ file }) => file));
  const toSample = [
    ...fresh.filter((file) => !isKnown.has(file)).map(onSide('fresh')),
    ...logged.map(onSide('changes')),
    ...unsorted.map(onSide('stored')),
  ];
  const { boundaries, toSplit } = fitsOnePiece
    ? { boundaries: [], toSplit: [] }
    : await findBoundaries(platform, input, inputs, { toSample, known });

  const texts = boundaries.map((key) => formatKey(model.keyTypes, key));
  const toPartition = [...toSample, ...toSplit.map(onSide('stored'))];
  const partsOf = await partition(platform, { reading, boundaries: texts }, toPartition);
  for (const { file, first, last } of known) {
    const [from, to] = [rangeOf(boundaries, first), rangeOf(boundaries, last)];
    partsOf.set(
      file.key,
      Array.from({ length: to - from + 1 }, (_, at) => [from + at, asInput(file)]),
    );
  }

  const pieces = Array.from({ length: texts.length + 1 }, (_, at) => ({
    ...emptyPiece(input, inputs),
    bounds: { from: texts[at - 1], to: texts[at] },
  }));
  const parts = ({ key }: DataFile): Parts => partsOf.get(key) ?? [];
  for (const [index, part] of fresh.flatMap(parts)) pieces[index]?.fresh.push(part);
  for (const [index, part] of logged.flatMap(parts)) pieces[index]?.changes?.files.push(part);
  for (const file of [...unsorted, ...toSplit]) {
    const ids = alsoCompared(input, model, file);
    for (const [index, part] of parts(file))
      pieces[index]?.unsorted.push(ids.length > 0 ? { ...part, alsoCompared: ids } : part);
  }
  for (const { file, first } of inputs.sorted)
    if (!toSplit.includes(file)) pieces[rangeOf(boundaries, first)]?.sorted.push(file);

  if (rules.onlyCompares) return pieces;
  if (!rules.onlyAdds && pieces[0]) pieces[0].repartitioned = [...unsorted, ...toSplit];
  return pieces.filter(hasWork);
}

/** The parts of each file, by its key in the store. */
async function partition(
  platform: RewritePlatform,
  request: Pick<PartitionPiece, 'reading' | 'boundaries'>,
  all: SideFile[],
): Promise<Map<string, Parts>> {
  const pieces = packFiles(all, platform.limits.pieceBytes).map(
    (files): PartitionPiece => ({ kind: 'partition', ...request, files }),
  );
  const parts = (await resultsOf(platform, pieces)).flat();
  return new Map(all.map(({ key }, index) => [key, parts[index] as Parts]));
}

function emptyPiece(
  { target, rules, fresh, changes }: MergeInput,
  { model, sortedFresh }: MergeInputs,
): MergePiece {
  return {
    kind: 'merge',
    target,
    rules: { ...rules, freshIsUnique: sortedFresh.length === fresh.length },
    compared: model.compared.map(({ id }) => id),
    dropped: model.dataColumns.map(({ id }) => id).filter((id) => !fresh.some(({ stats }) => id in stats)),
    fresh: [],
    ...(changes && { changes: { ...changes, files: [] } }),
    sorted: [],
    unsorted: [],
    repartitioned: [],
  };
}

/** The change files with all their values. */
async function loggedFiles(
  platform: RewritePlatform,
  input: MergeInput,
  inputs: MergeInputs,
): Promise<DataFile[]> {
  const { changes } = input;
  if (!changes) return [];
  refuseNullKeys(input, changes);
  if (!changes.files.some(mayLackValues)) return changes.files;
  // Route may be called again, and must then ask for the same files to be sampled.
  return once(platform.store, input.target, [input, inputs.sorted.map(({ file }) => file.key)], () =>
    withWorkspace(platform, (workspace) => fillUnchangedValues(workspace, { ...input, changes }, inputs)),
  );
}

function hasWork(piece: MergePiece): boolean {
  const { fresh, changes, sorted, unsorted, repartitioned, rules } = piece;
  if (fresh.length > 0 || changes?.files.length) return true;
  if (rules.onlyAdds) return false;
  return unsorted.length + repartitioned.length > 0 || (sorted.length > 0 && readsEveryRange(piece));
}
