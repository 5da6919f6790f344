/** Samples the keys of some input files, so that Route can choose key ranges of about equal size. */

import { formatKey } from '../../columns/keys.ts';
import { keyFromText, rangeNumberSql } from '../keys.ts';
import { countBy, readKeys, type Workspace, withFiles } from '../workspace.ts';
import { modelOf, type ReadingRules, readerOf, type SideFile } from './readers.ts';

const SAMPLES_PER_PIECE = 500;

export interface SamplePiece {
  kind: 'sample';
  reading: ReadingRules;
  files: SideFile[];
  /** The first key of each sorted stored file but the first, to find which of those files the changes fall into. */
  storedBoundaries?: string[][];
}

export interface Sampled {
  /** Each key, as text, stands for `rows` rows near it, of `bytes` together. */
  samples: { key: string[]; rows: number; bytes: number }[];
  /** The numbers of the sorted stored files whose key range has a logged change. */
  touched: number[];
}

export async function sampleKeys(
  workspace: Workspace,
  { reading, files, storedBoundaries }: SamplePiece,
): Promise<Sampled> {
  const model = modelOf(reading);
  const { keyTypes } = model;
  const boundaries = storedBoundaries?.map((texts) => keyFromText(keyTypes, texts));
  const samples: Sampled['samples'] = [];
  const touched = new Set<number>();
  for (const file of files) {
    const rowBytes = file.bytes / file.rows;
    const rows = Math.max(1, Math.floor(workspace.limits.pieceBytes / rowBytes / SAMPLES_PER_PIECE));
    await withFiles(workspace, [file], async (paths) => {
      // The key of a whole row is costly, so rows are picked before it is computed.
      const withKey = (all: string): string =>
        model.withKey(`(FROM ${all} WHERE hash(read_order) % ${rows} = 0)`);
      const picked = readerOf(reading, file.side, { ...model, withKey }).rows(paths);
      for (const key of await readKeys(workspace, keyTypes, picked))
        samples.push({ key: formatKey(keyTypes, key), rows, bytes: rows * rowBytes });
      if (!boundaries || file.side !== 'changes') return;
      const all = readerOf(reading, file.side).rows(paths);
      for (const range of (await countBy(workspace, rangeNumberSql(keyTypes, boundaries), all)).keys())
        touched.add(range);
    });
  }
  return { samples, touched: [...touched] };
}
