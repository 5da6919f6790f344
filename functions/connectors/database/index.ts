/**
 * What all SQL databases have in common as sources. A database implements `dialect.ts`, and `databaseSource` makes a
 * `Source` of it.
 *
 * To plan a read, `streams.ts` finds the table, view or query, and `slices.ts` divides its rows into ranges of days or
 * keys, one for each Load step. These calls share one connection (`sessions.ts`).
 *
 * To read a slice, `reads.ts` opens a connection of its own, at the snapshot that `snapshots.ts` holds for the run if
 * there is one. `scope.ts` and `filters.ts` write the SELECT. `wire.ts` takes the reply's bytes from the socket, and
 * the database's own decoder turns them into batches of columns.
 */
import type { SeenTransactions } from '../../columns/changes.ts';
import { isTimeType } from '../../columns/types.ts';
import { formatValue, valueAt } from '../../columns/values.ts';
import type { Source } from '../source.ts';
import type { Address } from './address.ts';
import type { DatabaseColumn, Dialect, Grammar, OutsideSnapshot, Relation } from './dialect.ts';
import { compareValue } from './filters.ts';
import { openReads } from './reads.ts';
import { currentColumn, scopeOf, selectSql } from './scope.ts';
import { openSessions } from './sessions.ts';
import { asDatabaseSlice, planSlices } from './slices.ts';
import { outsideSnapshotWarning, snapshotsOf } from './snapshots.ts';
import { findRelation, listStreams, suggestCursor } from './streams.ts';

export function databaseSource(dialect: Dialect, address: Address): Source {
  const { grammar } = dialect;
  const sessions = openSessions(dialect, address);
  const stream = openReads(sessions);

  return {
    filtersRows: true,
    snapshots: snapshotsOf(sessions, grammar.exportsSnapshots),
    close: sessions.close,

    listStreams: () => sessions.shared((session) => listStreams(session, grammar)),

    describe: (choice) =>
      sessions.shared(async (session) => {
        const {
          schema,
          columns,
          primaryKey,
          deniedColumns = [],
        } = await findRelation(session, grammar, choice);
        return {
          namespace: schema,
          columns: columns.map(({ name, type, sourceType }) => ({ name, type, sourceType })),
          primaryKey,
          cursorField: suggestCursor(columns.filter(({ name }) => !deniedColumns.includes(name))),
          deniedColumns,
        };
      }),

    slice: (request, advice) =>
      sessions.shared(async (session) => {
        const relation = await findRelation(session, grammar, request.choice);
        const dateColumn = request.dateColumn && currentColumn(relation, request, request.dateColumn);
        return planSlices(
          { session, grammar, scope: scopeOf(relation, request, grammar), advice },
          dateColumn,
          request.key,
        );
      }),

    async read(request, slice, { signal, snapshot }) {
      const { columns } = request;
      const { conditions, further, isByKey } = asDatabaseSlice(slice);
      const nulled = columns.map(() => 0);
      let snapshotId: string | undefined;
      let seenTransactions: SeenTransactions | undefined;
      let outside: OutsideSnapshot | undefined;
      const batches = stream({
        signal,
        snapshot,
        nulled,
        async inspect(session) {
          const relation = await findRelation(session, grammar, request.choice);
          // Only a read of several steps asks for a snapshot, and only one that is not cut by key depends on it.
          if (snapshot && !isByKey) outside = await session.outsideSnapshot(relation);
          return relation;
        },
        select(relation) {
          const scope = scopeOf(relation, request, grammar);
          const sql = (further ? [conditions, [further]] : [conditions])
            .map((own) => selectSql({ ...scope, conditions: [...scope.conditions, ...own] }))
            .join(' UNION ALL ');
          return { sql, columns: scope.columns };
        },
        onSnapshot(id) {
          if (!isByKey) snapshotId = id;
        },
        ...(request.isReplayed && {
          onSeen(seen) {
            seenTransactions = seen;
          },
        }),
      });
      const counts = (): [string, number][] => columns.map(({ name }, at) => [name, nulled[at] ?? 0]);
      return {
        columns,
        batches,
        outcome: () => ({
          nulled: Object.fromEntries(counts().filter(([, count]) => count > 0)),
          snapshotId,
          ...(seenTransactions && { seenTransactions }),
          warnings: outside && [outsideSnapshotWarning(outside)],
        }),
      };
    },

    estimate: (request) =>
      sessions.shared(async (session) => {
        const relation = await findRelation(session, grammar, request.choice);
        const { rows, bytes } = await session.estimate(scopeOf(relation, request, grammar), Infinity);
        return { rows: rows || 0, bytes: bytes || 0 };
      }),

    greatest: (request, column, atMost) =>
      sessions.shared(async (session) => {
        const relation = await findRelation(session, grammar, request.choice);
        const current = currentColumn(relation, request, column);
        // It is read as rows are, so that it is exactly the value that the lake will hold.
        const batches = session.stream(greatestSql(grammar, relation, current, atMost), [current], [0], true);
        let greatest: string | null = null;
        for await (const batch of batches) {
          const [value = null] = batch.columns.map((data) => valueAt(data, column.type, 0));
          greatest = value === null ? null : formatValue(column.type, value);
        }
        return greatest;
      }),

    openWrites: (request, lookbackMs) =>
      sessions.shared(async (session) => {
        await findRelation(session, grammar, request.choice);
        return session.openWrites(lookbackMs, request.choice.query !== undefined);
      }),
  };
}

function greatestSql(grammar: Grammar, relation: Relation, column: DatabaseColumn, atMost?: string): string {
  const conditions = [`${column.quoted} IS NOT NULL`];
  if (isTimeType(column.type)) conditions.push(grammar.isOnCalendar(column));
  if (atMost !== undefined) conditions.push(compareValue(grammar, column, '<=', atMost));
  return `${selectSql({ relation, columns: [column], conditions })} ORDER BY ${column.quoted} DESC LIMIT 1`;
}
