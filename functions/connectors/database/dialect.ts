/** What each database implements, so that `index.ts` can make a source of it. */
import type { SeenTransactions } from '../../columns/changes.ts';
import type { Batch } from '../../columns/types.ts';
import type { SourceColumn } from '../stream.ts';
import type { Address } from './address.ts';

export interface Dialect {
  grammar: Grammar;
  /** A statement of the session waits at most `lockWaitMs` for a lock. */
  openSession(address: Address, lockWaitMs: number): Promise<Session>;
  translateError(error: unknown, address: Address): Error;
}

export interface TableName {
  schema: string;
  name: string;
}

export interface DatabaseColumn extends SourceColumn {
  /** The column's name in SQL. */
  quoted: string;
  /** What to select so that the decoder gets the value in the form it expects. */
  selected: string;
  /** Whether the column sorts as it compares with a literal, so that a read can be sliced by it. */
  canSliceBy: boolean;
}

/** A table, a view or a query, as it is in this transaction. */
export interface Relation {
  /** What follows FROM. */
  from: string;
  schema?: string;
  /** Whether its rows are stored, as a table's are. Those of a view or query are computed for each read. */
  stored: boolean;
  columns: DatabaseColumn[];
  primaryKey: string[];
  /** The columns by which an index finds rows, nulls included. Only PostgreSQL tells. */
  indexedColumns?: string[];
}

/** The rows and columns that a read is after. */
export interface Scope {
  relation: Relation;
  columns: DatabaseColumn[];
  conditions: string[];
}

export interface Estimate {
  rows: number;
  bytes: number;
  /** SQL for the size of one row. */
  rowBytes: string;
  /**
   * The part of the relation to draw samples from, and its share of the whole. Where there is none, a
   * sample takes a pass over the relation or an index of it.
   */
  pages?: { from: string; share: number };
}

/** Tables that each statement sees as they are then, whatever snapshot its transaction has. */
export interface OutsideSnapshot {
  /** Each with its kind, as a message names it. */
  tables: string[];
  /** A sentence on how to bring their rows under a snapshot. */
  remedy: string;
}

export type TextRow = (string | null)[];

/** A session as its server knows it. One address may lead to several servers, so the server is named too. */
export interface SessionIdentity {
  server: string;
  id: string;
}

/** `idle` includes a session that waits for its client to read. `unknown` is one that the server does not show. */
export type SessionState = 'working' | 'idle' | 'unknown';

/** One connection. Everything but `begin` and `close` runs inside a read-only transaction. */
export interface Session {
  /** Where a table is looked for when its name has no schema. */
  defaultSchema: string;
  /** Starts a read-only transaction in which no setting of the server or the user changes a value. */
  begin(): Promise<void>;
  /** The same, with one snapshot for all its statements: a new one, or the named one. False if that is gone. */
  beginSnapshot(name?: string): Promise<boolean>;
  /** Names the transaction's snapshot for other sessions, where the database can. */
  exportSnapshot(): Promise<string | undefined>;
  /** Whether a table that this transaction has inspected was truncated, replaced or altered since its snapshot. */
  isSnapshotOutdated(): Promise<boolean>;
  /** The transactions that the snapshot shows. Only where the change log may leave unchanged values out. */
  seenTransactions?(): Promise<SeenTransactions>;
  /** The tables in or beneath the inspected relation that no snapshot covers, as far as they can be seen. */
  outsideSnapshot(relation: Relation): Promise<OutsideSnapshot | undefined>;
  rollBack(): Promise<void>;
  query(sql: string): Promise<TextRow[]>;
  /** The tables and views that this user may read. */
  listTables(): Promise<TableName[]>;
  inspectTable(table: TableName): Promise<Relation | undefined>;
  /** Fails unless `sql` is exactly one SELECT. */
  inspectQuery(sql: string): Promise<Relation>;
  /** Must be cheap, and near the truth on a table that has no statistics. */
  estimate(scope: Scope, sliceBytes: number): Promise<Estimate>;
  /**
   * Reads a SELECT's rows, and counts in `nulled` by column position. Only `close` may follow, unless the read
   * `keepsTransaction` and reaches its end.
   */
  stream(
    sql: string,
    columns: DatabaseColumn[],
    nulled: number[],
    keepsTransaction?: boolean,
  ): AsyncIterable<Batch>;
  /**
   * Names the other transactions that may have written to the inspected relation, and those that began more
   * than `olderThanMs` ago. Which tables a query reads cannot be known, since it may call a function.
   */
  openWrites(olderThanMs: number | undefined, isQuery: boolean): Promise<string[]>;
  /** Known once a transaction has begun. */
  identity(): SessionIdentity | undefined;
  stateOf(other: SessionIdentity): Promise<SessionState>;
  bytesReceived(): number;
  /** Also ends whatever is running. */
  close(): Promise<void>;
}

/** The pieces of SQL that differ between databases. */
export interface Grammar {
  /** Whether streams are listed without their schema when it is the default one. */
  omitsDefaultSchema: boolean;
  /** Whether `(a, b) < (1, 2)` can use an index. */
  comparesRows: boolean;
  /** Whether a transaction can hand its snapshot to another. */
  exportsSnapshots: boolean;
  /** Follows a column in ORDER BY, to sort it by the `<` that a WHERE clause would use. */
  ascending: string;
  /** A number from 0 to 1. */
  random: string;
  quoteText(text: string): string;
  /** A date or timestamp, given in the lake's text form. */
  timeLiteral(text: string): string;
  /** SQL that gives a column's value as a literal. */
  literalOf(column: DatabaseColumn): string;
  /** SQL for a row's day. Of a text column, its first ten characters, compared byte by byte. */
  dayOf(column: DatabaseColumn): string;
  /** Holds for infinite or zero dates, and can use an index. */
  isOffCalendar(column: DatabaseColumn): string;
  /** Holds for the dates that do not become null in the lake. */
  isOnCalendar(column: DatabaseColumn): string;
}
