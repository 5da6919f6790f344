/**
 * Checks a Parquet file's row count, reads its column statistics and uploads it. Every data file is stored this way.
 */
import { open } from 'node:fs/promises';
import { DaylakeError, messageOf } from '../../errors.ts';
import type { ObjectStore } from '../../platform/ports.ts';
import { asBuffer } from '../bytes.ts';
import { statsOfColumn } from '../parquet/column-stats.ts';
import { type ReadRange, rangesOf, readFooter } from '../parquet/footer.ts';
import type { Field } from '../types.ts';
import type { DataFile } from './data-file.ts';

export interface ExpectedFile {
  fields: Field[];
  /** How many rows went into the file, counted independently of the Parquet writer. */
  rows: number;
  day?: number | null;
}

export async function storeParquetFile(
  store: ObjectStore,
  key: string,
  content: Uint8Array | { path: string },
  expected: ExpectedFile,
): Promise<DataFile> {
  if (content instanceof Uint8Array) {
    const file = await describeFile(key, rangesOf(asBuffer(content)), content.length, expected);
    await store.write(key, content);
    return file;
  }
  const handle = await open(content.path);
  try {
    const read: ReadRange = async (offset, length) =>
      (await handle.read(Buffer.alloc(length), 0, length, offset)).buffer;
    const file = await describeFile(key, read, (await handle.stat()).size, expected);
    await store.write(key, handle.createReadStream({ start: 0, highWaterMark: 1 << 20 }));
    return file;
  } finally {
    await handle.close();
  }
}

async function describeFile(
  key: string,
  read: ReadRange,
  bytes: number,
  expected: ExpectedFile,
): Promise<DataFile> {
  const { fields, rows, day } = expected;
  const mismatch = (found: string): DaylakeError =>
    new DaylakeError(
      'ROW_COUNT_MISMATCH',
      `${key} should hold ${rows} rows but ${found}, so it was not stored. ` +
        'Run again, and report a bug if it happens twice.',
    );
  const footer = await readFooter(read, bytes).catch((error: unknown) => {
    throw mismatch(`cannot be read (${messageOf(error)})`);
  });
  if (footer.rows !== rows) throw mismatch(`holds ${footer.rows}`);

  const stats: DataFile['stats'] = {};
  for (const { id, type } of fields) {
    const column = footer.columns.get(id);
    if (column) stats[id] = statsOfColumn(type, column);
  }
  return { key, rows, bytes, ...(day !== undefined && { day }), stats };
}
