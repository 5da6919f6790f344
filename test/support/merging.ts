/** For tests that look at how a merge left a table's files. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { listFiles } from '../../functions/lake/scan.ts';
import { openTable } from '../../functions/lake/table.ts';
import { getRun } from '../../functions/operations/runs.ts';
import { testFolder } from './folders.ts';
import { openTestLake } from './lake.ts';

export async function filesOf({ platform }, id) {
  return listFiles(platform.store, await openTable(platform, id));
}

export const takenAt = async ({ platform }, id) => (await openTable(platform, id)).state.takenAt;

/** Runs a table, which must succeed, and tells in how many pieces it merged, and what became of the files. */
export async function sync(lake, id, options) {
  const before = (await openTable(lake.platform, id)) ? await filesOf(lake, id) : [];
  const run = await lake.run(id, options);
  expect(run.error, id).toBeNull();
  const files = await filesOf(lake, id);
  const notIn = (others) => (file) => !others.some(({ key }) => key === file.key);
  const { stepLog } = await getRun(lake.platform, run.runId);
  const pieces = stepLog.filter(({ stage }) => stage === 'merge').length;
  return { ...run, pieces, files, removed: before.filter(notIn(files)), added: files.filter(notIn(before)) };
}

export const settingsOn = (connection, tables) => ({
  connections: { source: connection },
  tables: Object.fromEntries(
    Object.entries(tables).map(([id, table]) => [id, { connection: 'source', ...table }]),
  ),
});

/** A lake whose tables read from a PostgreSQL server. `setTables` replaces their settings. */
export async function lakeOn(server, tables, options = {}) {
  const settingsOf = (next) => settingsOn({ type: 'postgres', url: 'env:SOURCE_URL' }, next);
  const lake = await openTestLake({
    settings: settingsOf(tables),
    env: { SOURCE_URL: server.url },
    ...options,
  });
  return { ...lake, setTables: (next) => lake.save(settingsOf(next)) };
}

/** Makes the table `t` anew on the server, and a lake that reads it. */
export const lakeMaker = (server) => async (columns, rows, table, options) => {
  await server.query(`drop table if exists t; create table t (${columns}); insert into t ${rows}`);
  return lakeOn(server, { t: table }, options);
};

/** A lake whose table `t` reads a JSON Lines file, which is far cheaper than a server. `fill` replaces its rows. */
export async function lakeOnRows(table, options) {
  const url = testFolder();
  const settingsOf = (next) => settingsOn({ type: 'files', url }, { t: { stream: 't.jsonl', ...next } });
  const fill = (rows) =>
    writeFileSync(join(url, 't.jsonl'), rows.map((row) => `${JSON.stringify(row)}\n`).join(''));
  const lake = await openTestLake({ settings: settingsOf(table), ...options });
  return { lake: { ...lake, setTable: (next) => lake.save(settingsOf(next)) }, fill };
}

/** A query's rows as arrays, which are shorter to spell out than objects. */
export const rowsOf = async (lake, sql) => (await lake.query(sql)).map(Object.values);
