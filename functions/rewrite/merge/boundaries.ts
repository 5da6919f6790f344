/** Finds where the key ranges of a merge's pieces begin, from samples of its input files. */

import { bytesIn, type DataFile } from '../../columns/files/data-file.ts';
import { formatKey, type Key } from '../../columns/keys.ts';
import { keyFromText } from '../keys.ts';
import { packFiles } from '../pieces.ts';
import type { MergeInput, RewritePlatform } from '../types.ts';
import { type MergeInputs, readsEveryRange } from './inputs.ts';
import { chooseBoundaries, filesToSplit, type KeySpan, type SortedFile } from './key-ranges.ts';
import { resultsOf } from './preparation.ts';
import { onSide, type SideFile } from './readers.ts';
import type { SamplePiece } from './sample.ts';

/** Pieces aim at this share of `pieceBytes`, because their sizes are only estimated from samples. */
const FILL_FACTOR = 0.85;

/**
 * A piece takes its sorted stored files one at a time, but may hold all its other rows at once. Counting those
 * several times lets them fit in memory.
 */
export const WEIGHT_OF_UNSORTED = 3;
/** A partitioned file becomes a work file for each piece. Beyond this many pieces, spilling to disk costs less. */
const MOST_PIECES_AT_FULL_WEIGHT = 64;

export interface Boundaries {
  /** The first key of each piece but the first. */
  boundaries: Key[];
  /** The sorted stored files that are partitioned, because too many rows fall into their key range. */
  toSplit: DataFile[];
}

/** `toSample` has the input files whose keys are unknown. `known` are the fresh files that their key range stands for. */
export async function findBoundaries(
  platform: RewritePlatform,
  input: MergeInput,
  { reading, model, sorted }: MergeInputs,
  { toSample, known }: { toSample: SideFile[]; known: SortedFile[] },
): Promise<Boundaries> {
  const { pieceBytes } = platform.limits;
  const { keyTypes } = model;
  const readsOnlyTouched = input.changes !== undefined && !readsEveryRange(input);
  const storedBoundaries = readsOnlyTouched
    ? sorted.slice(1).map(({ first }) => formatKey(keyTypes, first))
    : undefined;

  const affordable = (MOST_PIECES_AT_FULL_WEIGHT * pieceBytes) / bytesIn(toSample);
  const weight = Math.max(1, Math.min(WEIGHT_OF_UNSORTED, affordable));
  const spanAt = (key: Key, { rows, bytes }: Pick<KeySpan, 'rows' | 'bytes'>): KeySpan => ({
    first: key,
    last: key,
    rows,
    bytes: bytes * weight,
  });

  async function sample(all: SideFile[]): Promise<{ spans: KeySpan[]; touched: Set<number> }> {
    const pieces = packFiles(all, pieceBytes).map(
      (files): SamplePiece => ({ kind: 'sample', reading, files, storedBoundaries }),
    );
    const results = await resultsOf(platform, pieces);
    const spans = results
      .flatMap(({ samples }) => samples)
      .map(({ key, ...size }) => spanAt(keyFromText(keyTypes, key), size));
    return { spans, touched: new Set(results.flatMap(({ touched }) => touched)) };
  }

  const { spans, touched } = await sample(toSample);
  const samples = [...spans, ...known.map((file) => spanAt(file.first, file))];
  // Merge does not download a file without a change, but its piece still lists it, so that no file is written across its keys.
  const weighed = sorted.map((file, index) =>
    !readsOnlyTouched || touched.has(index) ? file : { ...file, bytes: 0 },
  );
  const toSplit = filesToSplit(weighed, samples, pieceBytes);
  const ofSplit = await sample(toSplit.map(onSide('stored')));
  const whole = weighed.filter(({ file }) => !toSplit.includes(file));
  return {
    boundaries: chooseBoundaries(whole, [...samples, ...ofSplit.spans], pieceBytes * FILL_FACTOR),
    toSplit,
  };
}
