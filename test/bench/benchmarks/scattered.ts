import assert from 'node:assert/strict';
import { capturedOrders, catchUp, firstScan } from '../captured-orders.ts';
import { dataFiles, openOrdersProject } from '../daylake.ts';
import { costs, ratio } from '../figures.ts';
import { duckdbRewrite } from '../peers.ts';
import { update } from '../two-runs.ts';

export const about =
  "an update of 1% of 5M orders, scattered over every file, beside DuckDB's own rewrite of the files";

export async function run(bench) {
  const orders = await capturedOrders(bench, 'scattered_orders', 5_000_000);
  const byCursor = openOrdersProject(bench.newFolder(), orders, {
    stream: orders.stream,
    syncType: 'cursor-dedup',
    cursorField: 'updated_at',
  });
  await byCursor.run('orders', orders.rows);
  await firstScan(orders);
  await catchUp(orders);
  const stored = { files: dataFiles(orders.folder), rows: orders.rows };

  // Each round changes the same rows again, and both tables then take that change.
  let changed = 0;
  async function takeChange(project) {
    const result = await project.command('run', 'orders');
    assert.equal(result.output.rowsWritten, changed);
    return result;
  }
  const results = await bench.inTurn({
    async 'By cursor'() {
      changed = await update(orders, 'id % 100 = 0');
      return takeChange(byCursor);
    },
    'By log': () => takeChange(orders.project),
    'DuckDB, in one statement': duckdbRewrite(stored, 'together', 'id', 'BIGINT'),
    'DuckDB, file by file': duckdbRewrite(stored, 'apart', 'id', 'BIGINT'),
  });
  const totals = 'select count(*) as n, sum(id * amount) as weighted, count(distinct updated_at) as times';
  const expected = Object.values((await orders.query(`${totals} from ${orders.stream}`))[0]).map(Number);
  for (const project of [byCursor, orders.project]) {
    const [found] = (await project.command('query', `${totals} from orders`)).output;
    assert.deepEqual(Object.values(found).map(Number), expected);
  }
  await orders.project.command('capture', 'shop', '--teardown');

  const [cursor, log, ...theirs] = Object.values(results).map(({ seconds }) => seconds);
  return [
    ...costs(results),
    ratio('By cursor, against the faster DuckDB', cursor, Math.min(...theirs), 2),
    ratio('By log, against the faster DuckDB', log, Math.min(...theirs), 2),
  ];
}
