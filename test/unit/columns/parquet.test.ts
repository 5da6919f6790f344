/** DuckDB reads what the Parquet writer wrote. `services/parquet-readers.test.ts` has pyarrow and Trino do so. */
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compareKeys, formatKey } from '../../../functions/columns/keys.ts';
import { isFloating } from '../../../functions/columns/values.ts';
import { openFolderStore } from '../../../functions/platform/local/folder-store.ts';
import { testFolder } from '../../support/folders.ts';
import { parquetCases, storePages, WRITERS } from '../../support/parquet-cases.ts';
import { batchOf, FIELDS, query, readRows, TYPES, valuesOf, writeFiles } from './support.ts';

const fieldOf = (type) => [{ id: 1, name: 'a', type }];
const pageOf = (fields, length, valueAt) =>
  batchOf(
    fields,
    Array.from({ length }, (_, row) => [valueAt(row)]),
  );

test.each(Object.keys(WRITERS))(
  '%s, every type reads back in each pattern of nulls and repeats, and no filter loses a row',
  async (writer) => {
    const store = openFolderStore(testFolder());
    for (const [number, each] of parquetCases(20, 1).entries()) {
      const file = await WRITERS[writer](store, `${number}.parquet`, each, number);
      expect(await readRows(store, [file], FIELDS)).toEqual(each.rows);

      // DuckDB may answer these from the footer, and answers them from the rows once it has copied them.
      const path = `'${store.locate(file.key)}'`;
      const summary = 'SELECT count(COLUMNS(*)), min(COLUMNS(*))::VARCHAR, max(COLUMNS(*))::VARCHAR';
      await query(`CREATE OR REPLACE TABLE copied AS FROM ${path}`);
      expect(await query(`${summary} FROM ${path}`)).toEqual(await query(`${summary} FROM copied`));
      const lost = FIELDS.flatMap(({ name }) =>
        ['min', 'max'].map((end) => {
          const found = (from) =>
            `(SELECT count(*) FROM ${from} WHERE ${name} = (SELECT ${end}(${name}) FROM copied))`;
          return `${found('copied')} - ${found(path)}`;
        }),
      );
      expect(new Set((await query(`SELECT ${lost}`)).flat())).toEqual(new Set([0n]));
    }
  },
);

test.each([
  [undefined, 'ZSTD'],
  ['zstd', 'ZSTD'],
  ['snappy', 'SNAPPY'],
])('with the compression %s, a large file is one row group of %s', async (compression, codec) => {
  const store = openFolderStore(testFolder());
  const fields = fieldOf('long');
  const batches = Array.from({ length: 30 }, (_, page) =>
    pageOf(fields, 8192, (row) => BigInt(page * 8192 + row)),
  );
  const [{ key }] = await writeFiles({ store, fields, compression }, batches);
  expect(
    await query(`SELECT compression, row_group_num_rows FROM parquet_metadata('${store.locate(key)}')`),
  ).toEqual([[codec, 30n * 8192n]]);
});

test.each([2, 255, 256, 257, 32_768, 40_000])(
  'a column of %i repeating values reads back',
  async (distinct) => {
    const store = openFolderStore(testFolder());
    const fields = fieldOf('int');
    const pages = Array.from({ length: 4 }, (_, page) =>
      pageOf(fields, 40_000, (row) => ((page * 40_000 + row) >> 2) % distinct),
    );
    const path = `'${store.locate((await storePages(store, 'a.parquet', { pages, compression: 'zstd' }, fields)).key)}'`;
    expect(
      await query(
        `SELECT count(*) FROM read_parquet(${path}, file_row_number = true) WHERE a = (file_row_number >> 2) % ${distinct}`,
      ),
    ).toEqual([[160_000n]]);
    expect(await query(`SELECT encodings LIKE '%DICTIONARY%' FROM parquet_metadata(${path})`)).toEqual([
      [true],
    ]);
  },
);

test.each(TYPES.filter((type) => !isFloating(type) && type !== 'boolean'))(
  'a file has a key range exactly when its keys of %s rise',
  async (type) => {
    const store = { write() {} };
    const fields = [...fieldOf(type), { id: 2, name: 'b', type: 'int' }];
    const anyKeys = fc.array(fc.tuple(valuesOf(type), fc.integer({ min: -1, max: 1 })), {
      minLength: 1,
      maxLength: 5,
    });
    const property = fc.asyncProperty(anyKeys, fc.boolean(), fc.nat(2), async (some, sorts, repeats) => {
      const all = [...some, ...some.slice(0, repeats).map(([a]) => [a, 0])];
      const keys = sorts ? all.toSorted(compareKeys) : all;
      const rises = keys.every((key, row) => row === 0 || compareKeys(keys[row - 1], key) < 0);
      const [{ keyRange }] = await writeFiles({ store, fields, keyIds: [1, 2] }, [batchOf(fields, keys)]);
      const [first, last] = [keys[0], keys.at(-1)].map((key) => formatKey([type, 'int'], key));
      expect(keyRange).toEqual(rises ? { first, last } : undefined);
    });
    await fc.assert(property, { seed: 6, numRuns: 60 });
  },
);

test.each([
  [50_000, { first: ['0'], last: ['99999'] }],
  [49_999, undefined],
])(
  'after the keys up to 49,999, a page that starts at %i gives the key range %j',
  async (start, expected) => {
    const fields = fieldOf('long');
    const batches = [0, start].map((first) => pageOf(fields, 50_000, (row) => BigInt(first + row)));
    const [{ keyRange }] = await writeFiles({ store: { write() {} }, fields, keyIds: [1] }, batches);
    expect(keyRange).toEqual(expected);
  },
);
