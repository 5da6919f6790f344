/** Splits the rewrites that work file by file, or day by day, into pieces. `merge/pieces.ts` splits a merge. */

import { bytesIn, type DataFile } from '../columns/files/data-file.ts';
import type { Limits } from '../platform/ports.ts';
import { filesWithCurrentRows } from './file-stats.ts';
import { asInput, type ComparePiece, type EndPiece, type InputFile, type RewriteTarget } from './types.ts';

export function endPieces(
  { pieceBytes }: Limits,
  target: RewriteTarget,
  end: Pick<EndPiece, 'endColumn' | 'endsAt'>,
  stored: DataFile[],
): EndPiece[] {
  const groups = packFiles(filesWithCurrentRows(target, end.endColumn, stored), pieceBytes);
  return groups.map((files) => ({ kind: 'end', target, ...end, files }));
}

interface Sides {
  fresh: DataFile[];
  stored: DataFile[];
}

export function comparePieces(
  { pieceBytes }: Limits,
  target: RewriteTarget,
  { compared, byDay, fresh, stored }: Sides & { compared: number[]; byDay: boolean },
): ComparePiece[] {
  const days = new Map<number | null, Sides>();
  const sidesOf = (file: DataFile): Sides => {
    const day = byDay ? (file.day ?? null) : null;
    const sides = days.get(day) ?? { fresh: [], stored: [] };
    days.set(day, sides);
    return sides;
  };
  for (const file of fresh) sidesOf(file).fresh.push(file);
  for (const file of stored) sidesOf(file).stored.push(file);

  const inOrder = [...days].sort(([a], [b]) => (a ?? Infinity) - (b ?? Infinity));
  const groups = pack(inOrder, ([, day]) => bytesIn([...day.fresh, ...day.stored]), pieceBytes);
  return groups.map((group) => ({
    kind: 'compare',
    target,
    compared,
    days: group.map(([day, files]) => ({
      day,
      fresh: files.fresh.map(asInput),
      stored: files.stored.map(asInput),
    })),
  }));
}

export const packFiles = <File extends InputFile>(files: File[], limit: number): File[][] =>
  pack(files, ({ bytes }) => bytes, limit);

/** Consecutive groups of at most `limit` bytes. A larger item is a group by itself. */
export function pack<Item>(items: Item[], bytesOf: (item: Item) => number, limit: number): Item[][] {
  const groups: Item[][] = [];
  let room = -1;
  for (const item of items) {
    if (bytesOf(item) > room) {
      groups.push([]);
      room = limit;
    }
    groups.at(-1)?.push(item);
    room -= bytesOf(item);
  }
  return groups;
}
