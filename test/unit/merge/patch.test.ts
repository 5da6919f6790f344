/** A merge that patches a file leaves the rows that an update should, in every type. */
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DEFAULT_LIMITS } from '../../../functions/platform/limits.ts';
import { openFolderStore } from '../../../functions/platform/local/folder-store.ts';
import { runPiece } from '../../../functions/rewrite/index.ts';
import { testFolder } from '../../support/folders.ts';
import { parquetCases, storePages } from '../../support/parquet-cases.ts';
import { batchOf, FIELDS, query, readRows, valuesOf } from '../columns/support.ts';

/** `filler` makes every other column the smaller part of the file. */
const fields = [{ id: 1, name: 'id', type: 'int' }, { id: 2, name: 'filler', type: 'string' }, ...FIELDS];

const upsert = (stored, fresh) => ({
  kind: 'merge',
  target: { tableId: 't', runId: 'r', fields, systemColumns: [] },
  rules: {
    key: ['id'],
    resultRows: 'FROM unchanged UNION ALL FROM missing UNION ALL FROM incoming',
    missingRows: 'kept',
    stamps: {},
  },
  compared: fields.map(({ id }) => id),
  dropped: [],
  fresh: [fresh],
  sorted: [stored],
  unsorted: [],
  repartitioned: [],
});

test('updates of any type, to and from null, land in their own rows and nowhere else', async () => {
  const store = openFolderStore(testFolder());
  const storeRows = (key, rows) =>
    storePages(store, key, { pages: [batchOf(fields, rows)], compression: 'zstd' }, fields);

  for (const [seed, each] of parquetCases(10, 3).entries()) {
    const rows = each.rows.map((row, id) => [id, String(id).padEnd(3000), ...row]);
    const keyRange = { first: ['0'], last: [String(rows.length - 1)] };
    let file = { ...(await storeRows(`${seed}.parquet`, rows)), keyRange };

    for (const step of [2, 3]) {
      const ids = [
        ...new Set([0, rows.length - 1, ...fc.sample(fc.nat(rows.length - 1), { seed, numRuns: 8 })]),
      ];
      for (const [column, { type }] of FIELDS.entries()) {
        if (column % step !== step - 2) continue;
        const values = fc.sample(fc.option(valuesOf(type)), { seed: seed + step, numRuns: ids.length });
        for (const [at, id] of ids.entries()) rows[id][column + 2] = values[at];
      }
      const fresh = await storeRows(
        `${seed}-${step}.parquet`,
        ids.map((id) => rows[id]),
      );
      [file] = (await runPiece({ store, limits: DEFAULT_LIMITS }, upsert(file, fresh))).add;

      expect(await readRows(store, [file], fields)).toEqual(rows);
      const [[writer]] = await query(
        `SELECT created_by FROM parquet_file_metadata('${store.locate(file.key)}')`,
      );
      expect(writer).toMatch(/^daylake/);
    }
  }
});
