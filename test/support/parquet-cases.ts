/** Seeded files of every type, large enough for several pages, to hold the Parquet writer to other readers. */
import { readFile } from 'node:fs/promises';
import fc from 'fast-check';
import { sliceRows } from '../../functions/columns/arrow/take.ts';
import { storeParquetFile } from '../../functions/columns/files/store-file.ts';
import { parquetEncoders } from '../../functions/columns/parquet/encoder.ts';
import { spliceColumns } from '../../functions/columns/parquet/splice.ts';
import { runSql, withFiles, withParquetFile, withWorkspace } from '../../functions/rewrite/workspace.ts';
import { scanSql } from '../../functions/sql/scan.ts';
import { batchOf, FIELDS, valuesOf } from '../unit/columns/support.ts';

/** Which of `distinct` values a row has, or null. `row` counts within its page. */
const PATTERNS = {
  constant: () => 0,
  'few values': (row) => (row * 7) % 3,
  'many values': (row, page) => row + page * 1000,
  'few values, then many': (row, page) => (page === 0 ? row % 5 : row + page * 1000),
  'a growing dictionary': (row, page) => (row >> 2) + page * 20,
  'some nulls': (row) => (row % 3 === 1 ? null : row % 11),
  'many values and some nulls': (row, page) => (row % 9 === 0 ? null : row + page * 1000),
  'a first page of nulls': (row, page) => (page === 0 ? null : row % 2),
  'a middle page of nulls': (row, page) => (page === 1 ? null : row % 2),
  'only nulls': () => null,
};

const DISTINCT = 400;

/**
 * Each case has `pages`: batches that are slices, so that their bitmaps start inside a byte. Over any ten cases, each
 * type meets each pattern. `valuesOfType` may narrow the values to those that a reader can show.
 */
export function parquetCases(count, seed, valuesOfType = valuesOf) {
  const patterns = Object.values(PATTERNS);
  const pools = FIELDS.map(({ type }) => fc.sample(valuesOfType(type), { seed, numRuns: DISTINCT }));
  const layouts = fc.sample(
    fc.tuple(
      fc.array(fc.integer({ min: 1, max: 300 }), { minLength: 3, maxLength: 3 }),
      fc.nat(9),
      fc.nat(DISTINCT),
    ),
    { seed, numRuns: count, unbiased: true },
  );
  return layouts.map(([lengths, skipped, shift], number) => {
    const rowAt = (row, page) =>
      pools.map((pool, column) => {
        const index = patterns[(number + column) % patterns.length](row, page);
        return index === null ? null : pool[(index + shift) % DISTINCT];
      });
    const rowsOfPages = lengths.map((length, page) => Array.from({ length }, (_, row) => rowAt(row, page)));
    const pages = rowsOfPages.map((rows) =>
      sliceRows(
        batchOf(FIELDS, [...Array(skipped).fill(rowAt(0, 2)), ...rows]),
        skipped,
        skipped + rows.length,
      ),
    );
    return { rows: rowsOfPages.flat(), pages, compression: number % 3 === 2 ? 'snappy' : 'zstd' };
  });
}

/** One file, with a page for each batch, however small. */
export async function storePages(store, key, { pages, compression }, fields = FIELDS) {
  const encoder = (await parquetEncoders(fields, compression))();
  for (const batch of pages) encoder.add(batch);
  const rows = pages.reduce((sum, batch) => sum + batch.rows, 0);
  return storeParquetFile(store, key, encoder.finish(), { fields, rows });
}

/** The same file after two patches, in which DuckDB wrote every second column again, and then every third. */
export async function storeSpliced(store, key, each, shift) {
  let file = await storePages(store, key, each);
  for (const step of [2, 3]) {
    const fields = FIELDS.filter((_, column) => (column + shift) % step === 0);
    const content = await withWorkspace({ store }, (workspace) =>
      withFiles(workspace, [file], async ([path]) => {
        // From a table, DuckDB knows which columns have no null, and writes those differently.
        await runSql(workspace, `CREATE TABLE patched AS FROM ${scanSql([path], fields)}`);
        const output = { select: 'FROM patched', fields, compression: each.compression };
        return withParquetFile(workspace, output, async (written) =>
          spliceColumns(FIELDS, await readFile(path), [await readFile(written)]),
        );
      }),
    );
    file = await storeParquetFile(store, key, content, { fields: FIELDS, rows: file.rows });
  }
  return file;
}

/** Both ways in which Daylake lays out a file. Each takes a store, a key, a case and the case's number. */
export const WRITERS = {
  encoded: (store, key, each) => storePages(store, key, each),
  // Ten cases on, each type meets each pattern in the other writer's columns.
  spliced: (store, key, each, number) => storeSpliced(store, key, each, Math.floor(number / 10)),
};
