import { expect, test } from 'vitest';
import { tableWarnings } from '../../../functions/settings/checks/warnings.ts';
import { gapWarnings } from '../../../functions/settings/schedules/schedule-gaps.ts';
import { resolveTable } from '../../../functions/settings/tables/resolve.ts';

const settingsOf = (table, workflows = {}) => ({
  connections: { shop: { type: 'postgres', url: 'env:SHOP_URL' } },
  tables: { orders: { connection: 'shop', ...table } },
  workflows,
  writebacks: {},
});

test.each([
  ['full-reload', { dateColumn: 'created_at' }, []],
  [
    'full-reload',
    { synchronizeDays: 3, primaryKey: 'id' },
    ['SETTING_UNUSED synchronizeDays', 'SETTING_UNUSED primaryKey'],
  ],
  ['full-snapshot', { primaryKey: 'id' }, []],
  ['full-reload', { format: {} }, ['SETTING_UNUSED format']],
  [
    'incremental-reload',
    { loopIncrement: 7, fullReloadStartDate: '2024-01-01' },
    ['SETTING_UNUSED loopIncrement'],
  ],
  ['incremental-upsert', { fullReloadStartDate: '2024-01-01' }, ['SETTING_UNUSED fullReloadStartDate']],
  ['incremental-reload', { dateColumn: 'UpdatedAt' }, ['DATE_COLUMN_MOVES dateColumn']],
  ['full-snapshot', { dateColumn: 'last_modified' }, ['DATE_COLUMN_MOVES dateColumn']],
  ['incremental-reload', { dateColumn: 'exchange_date' }, []],
  ['incremental-upsert', { dateColumn: 'updated_at' }, []],
  ['cursor-dedup', { cursorField: 'updated_at', lookback: '2h' }, []],
  ['cursor-dedup', { cursorField: 'created_at' }, ['CURSOR_MAY_NOT_RISE cursorField']],
  ['cursor-append', { cursorField: 'id' }, []],
  ['cursor-append', { cursorField: 'due_date' }, ['CURSOR_MAY_NOT_RISE cursorField']],
])('%s with %j warns of %j', (syncType, table, expected) => {
  const settings = settingsOf({ syncType, ...table });
  const warnings = tableWarnings(resolveTable(settings, 'orders'), settings.tables.orders, syncType);
  expect(warnings.map(({ code, path }) => `${code} ${path.at(-1)}`)).toEqual(expected);
});

test.each([
  [['0 2 * * *'], 2, undefined],
  [['0 2 * * *'], 1, 2],
  [['*/5 * * * *'], 2, undefined],
  [['0 2 * * 1'], 7, 8],
  [['0 2 * * 1'], 8, undefined],
  [['0 2 * * 1-5'], 3, 4],
  [['0 2 * * 1-5', '0 2 * * 6,0'], 2, undefined],
  [['0 2 * * *', '0 2 1 1,7 *'], 2, undefined],
  [['@yearly'], 100, 366],
  [['0 2 1 * *'], 31, 32],
  [['0 2 * 1-11 *'], 10, 33],
  [['rate(30 days)'], 10, 31],
  [['at(2024-06-01T00:00:00)'], 1, undefined],
  [['0 2 1 * *'], 0, undefined],
])('schedules %j with a window of %i days need %s', (schedules, synchronizeDays, needed) => {
  const workflows = Object.fromEntries(
    schedules.map((schedule) => [schedule, { schedule, tables: ['orders'] }]),
  );
  const settings = settingsOf({ syncType: 'incremental-reload', synchronizeDays }, workflows);
  const advice = gapWarnings(settings, new Date('2024-01-01T00:00:00Z')).map(({ message }) => message);
  expect(advice).toEqual(needed ? [expect.stringContaining(`Set synchronizeDays to ${needed} or more`)] : []);
});

test.each([
  ['0 2 * * *', 1, []],
  ['0 2 * * 1-5', 1, [expect.stringContaining('Set minusDays to 4 or more')]],
  ['0 2 * * 1-5', 3, []],
])('a writeback that runs at %s with minusDays %i', (schedule, minusDays, expected) => {
  const settings = {
    ...settingsOf({}, { nightly: { schedule, tables: [], writebacks: ['out'] } }),
    writebacks: { out: { syncMode: 'incremental', minusDays } },
  };
  expect(gapWarnings(settings, new Date('2024-01-01')).map(({ message }) => message)).toEqual(expected);
});
