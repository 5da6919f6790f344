/** Logged updates of a small column are patched into a table's file, for each type that follows a log. */
import { afterAll, expect, test } from 'vitest';
import { openCapturedLake } from '../../support/captured-lake.ts';
import { filesOf } from '../../support/merging.ts';
import { startPostgres } from '../../support/servers/postgres.ts';
import { query } from '../../unit/columns/support.ts';

const server = await startPostgres();
afterAll(() => server.stop());

const T = `create table t (id int primary key, note text, amount int);
  insert into t select n, repeat(md5(n::text), 4), 0 from generate_series(1, 200) n`;

test.each([
  ['live', 'true', 200],
  ['soft-delete', 'not _deleted', 200],
  ['history', '_active', 204],
])('%s', async (syncType, isCurrent, storedRows) => {
  const lake = await openCapturedLake(server, T, { t: { syncType } });
  await lake.sync('t');
  for (const ids of ['1, 100', '100', '200'])
    await lake.db.query(`update t set amount = amount + id where id in (${ids})`);
  await lake.sync('t');

  const { key } = (await filesOf(lake, 't')).find(({ keyRange }) => keyRange);
  const [[writer]] = await query(
    `SELECT created_by FROM parquet_file_metadata('${lake.platform.store.locate(key)}')`,
  );
  expect(writer).toMatch(/^daylake/);
  const source = await lake.db.query('select id, note, amount from t order by id');
  expect(await lake.query(`select id, note, amount from t where ${isCurrent} order by id`)).toEqual(source);
  expect(await lake.rows('select count(*) from t')).toEqual([[storedRows]]);
});
