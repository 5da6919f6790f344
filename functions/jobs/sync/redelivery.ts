/**
 * With `replaceRedelivered`, a file that arrives again replaces the rows that it brought before. A round of copies
 * takes those rows out, and the write strategy then adds the new ones as it would any others.
 */

import type { DataFile } from '../../columns/files/data-file.ts';
import type { Field } from '../../columns/types.ts';
import { compareValues, parseValue, type Value } from '../../columns/values.ts';
import type { Delivery } from '../../connectors/source.ts';
import { DaylakeError } from '../../errors.ts';
import type { Limits } from '../../platform/ports.ts';
import type { WithdrawPiece } from '../../rewrite/copy/types.ts';
import { boundOf } from '../../rewrite/file-stats.ts';
import { packFiles } from '../../rewrite/pieces.ts';
import { fieldOf } from './schema.ts';
import type { RunResults, SyncPlan } from './types.ts';

export const replacesRedelivered = ({ read, before }: SyncPlan): boolean =>
  read.request.description.deliveries !== undefined && before.rows > 0;

/** With `before`, only the files that were delivered earlier than that time count. */
export async function withdrawalPieces(
  { pieceBytes }: Limits,
  results: RunResults,
  before?: string,
): Promise<WithdrawPiece[]> {
  const { plan, target, storedFiles } = results;
  const { deliveries } = plan.read.request.description;
  if (!deliveries || !storedFiles) return [];
  const nameField = plainField(results, deliveries.nameColumn, 'string');
  const timeField = plainField(results, deliveries.timeColumn, 'timestamptz');
  const end = before === undefined ? undefined : parseValue(timeField.type, before);
  const delivered = deliveries.files
    .map((delivery) => ({
      delivery,
      name: parseValue(nameField.type, delivery.name) as Value,
      time: parseValue(timeField.type, delivery.time) as Value,
    }))
    .filter(({ time }) => end === undefined || compareValues(time, end) < 0);

  /** The deliveries of which a stored file may hold an earlier one, by its statistics. */
  function mayOutdate(file: DataFile): Delivery[] {
    if ([nameField, timeField].some(({ id }) => !file.stats[id] || file.stats[id].nulls === file.rows))
      return [];
    const [first, last] = [boundOf(file, nameField, 'lower'), boundOf(file, nameField, 'upper')];
    const [oldest, newest] = [boundOf(file, timeField, 'lower'), boundOf(file, timeField, 'upper')];
    return delivered
      .filter(
        ({ name, time }) =>
          (first === undefined || compareValues(name, first) >= 0) &&
          (last === undefined || compareValues(name, last) <= 0) &&
          (time !== oldest || time !== newest),
      )
      .map(({ delivery }) => delivery);
  }

  const candidates = (await storedFiles.list()).filter((file) => mayOutdate(file).length > 0);
  return packFiles(candidates, pieceBytes).map((files) => ({
    kind: 'withdraw',
    target,
    key: plan.write.key,
    nameField,
    timeField,
    deliveries: [...new Set(files.flatMap(mayOutdate))],
    files,
  }));
}

function plainField({ plan, schema }: RunResults, source: string, type: Field['type']): Field {
  const field = schema.fields.find((each) => each.source === source);
  if (field?.type === type && !field.hashed) return fieldOf(field);
  const message = `"${plan.table.id}" has replaceRedelivered, which finds a file's rows by "${source}". Store that column as it is: do not leave it out, hash it or give it another type.`;
  throw new DaylakeError('INVALID_SETTING', message);
}
