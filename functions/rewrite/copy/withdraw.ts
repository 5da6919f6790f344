/** Copies files without the rows that came from an earlier delivery of a source's file. */

import { scanSql } from '../../sql/scan.ts';
import { createTable } from '../erase/tables.ts';
import { keyFromText } from '../keys.ts';
import { namesOf, rowModel } from '../row-model.ts';
import type { Copy, PieceOutput } from '../types.ts';
import { countRows, type Workspace, withFiles } from '../workspace.ts';
import { storeCopy } from './store.ts';
import type { WithdrawPiece } from './types.ts';

export async function withdrawRows(
  workspace: Workspace,
  { target, key, nameField, timeField, deliveries, files }: WithdrawPiece,
): Promise<PieceOutput> {
  const types = [nameField.type, timeField.type];
  const delivered = deliveries.map(({ name, time }) => keyFromText(types, [name, time]));
  await createTable(workspace, 'delivered', types, delivered);

  const copies: Copy[] = [];
  for (const file of files) {
    await withFiles(workspace, [file], async (paths) => {
      const copied = { ...target, fields: target.fields.filter(({ id }) => id in file.stats) };
      const { columns } = rowModel(copied);
      const scan = scanSql(paths, columns, 'read_order');
      const outdated = `(SELECT read_order FROM ${scan} JOIN delivered ON c0 = f${nameField.id} AND c1 <> f${timeField.id})`;
      const count = await countRows(workspace, outdated);
      if (count === 0) return;
      // NOT IN only marks each row of the scan, and so keeps their order.
      const sql = `(SELECT ${namesOf(columns)} FROM ${scan} WHERE read_order NOT IN ${outdated})`;
      const kept = { sql, count: file.rows - count, sortedBy: key };
      copies.push({
        purpose: 'redelivery',
        originals: [file],
        file: await storeCopy(workspace, copied, file, kept),
      });
    });
  }
  return { add: [], remove: [], rowsWritten: 0, warnings: [], copies };
}
