/** An update of a few columns in a few rows copies the other columns' pages. Any other change writes the file whole. */
import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import { lakeOnRows, sync } from '../../support/merging.ts';
import { query } from '../../unit/columns/support.ts';

const md5 = (value) => createHash('md5').update(String(value)).digest('hex');

const TABLE = { syncType: 'full-upsert', primaryKey: 'id' };

/** Fed in falling order, so that a merge writes the first file, and DuckDB is named as its writer. */
async function loaded(count, table = {}, more = {}) {
  const { lake, fill } = await lakeOnRows({ ...TABLE, ...table });
  const expected = new Map();

  /** Upserts these rows, and checks every row of the table. Gives the run, with its one file's chunks. */
  async function upsert(rows) {
    fill(rows);
    for (const row of rows) expected.set(row.id, row);
    const run = await sync(lake, 't');
    const names = Object.keys(rows[0]);
    const blank = Object.fromEntries(names.map((name) => [name, null]));
    const all = [...expected.values()].sort((a, b) => a.id - b.id).map((row) => ({ ...blank, ...row }));
    const path = `'${lake.platform.store.locate(run.files[0].key)}'`;
    const stored = await query(`SELECT ${names.map((name) => `${name}::VARCHAR`)} FROM ${path} ORDER BY id`);
    expect(run.files).toHaveLength(1);
    expect(String(stored)).toBe(String(all.map((row) => names.map((name) => row[name]))));

    const [[writer, groups]] = await query(
      `SELECT created_by, num_row_groups FROM parquet_file_metadata(${path})`,
    );
    const codecs = (await query(`SELECT DISTINCT compression FROM parquet_metadata(${path})`)).flat();
    return { ...run, isPatched: writer.startsWith('daylake'), groups: Number(groups), codecs, path };
  }

  const first = await upsert(Array.from({ length: count }, (_, index) => order(count - index, more)));
  expect(first.isPatched).toBe(false);
  return { lake, upsert, first };
}

const order = (id, more) => ({ id, note: md5(id) + md5(-id), status: 'new', amount: id % 100, ...more });

test('a file is patched again and again, and keeps its key range and true statistics', async () => {
  const { lake, upsert, first } = await loaded(400);
  const changes = [{ amount: 1000 }, { status: null }, { amount: null, status: 'paid' }, { amount: -5 }];
  for (const [index, change] of changes.entries()) {
    const run = await upsert([order(1, change), order(10 + index, change), order(399), order(400, change)]);
    expect(run).toMatchObject({ isPatched: true, rowsWritten: 3 });
    expect(run.files[0].keyRange).toEqual(first.files[0].keyRange);
  }
  const ids = async (where) =>
    (await lake.query(`select id from t where ${where} order by id`)).map(({ id }) => id);
  expect(await ids('amount > 99')).toEqual([10]);
  expect(await ids('amount < 0')).toEqual([1, 13, 400]);
  expect(await ids('amount is null or status is null')).toEqual([11, 12]);
});

test('each row group of a large file gets its own rows', async () => {
  const { upsert } = await loaded(130_000);
  const ids = [1, 7120, 7121, 122_880, 122_881, 130_000];
  const run = await upsert(ids.map((id) => order(id, { amount: -id })));
  expect(run).toMatchObject({ isPatched: true, groups: 2, rowsWritten: 6 });
});

test.each([
  ['adds a row', [order(5, { amount: -1 }), order(401)]],
  ['changes the largest column', [order(5, { note: 'short' })]],
  ['brings most rows', Array.from({ length: 300 }, (_, index) => order(index + 1, { amount: -1 }))],
])('a run that %s writes the file whole', async (_, rows) => {
  const { upsert } = await loaded(400);
  expect((await upsert(rows)).isPatched).toBe(false);
});

test('a column that is small in the file and large in memory is not patched', async () => {
  const { upsert } = await loaded(4000, {}, { status: 'x'.repeat(10_000) });
  expect((await upsert([order(5)])).isPatched).toBe(false);
});

test('a patch writes a new column, and a widened one, for all rows', async () => {
  const { upsert } = await loaded(400);
  const { isPatched, path } = await upsert([order(5, { amount: 2 ** 40, city: 'Oslo' })]);
  expect(isPatched).toBe(true);
  expect(await query(`SELECT DISTINCT typeof(amount) FROM ${path}`)).toEqual([['BIGINT']]);
});

test('after a change of compression, no page of the old codec is copied', async () => {
  const { lake, upsert } = await loaded(400, { compression: 'snappy' });
  expect(await upsert([order(5, { amount: -1 })])).toMatchObject({ isPatched: true, codecs: ['SNAPPY'] });
  await lake.setTable({ ...TABLE, compression: 'zstd' });
  expect((await upsert([order(6, { amount: -1 })])).codecs).toEqual(['ZSTD']);
});
