/** What the steps of a sync hand to each other. It is all plain JSON, and columns go by their names in the lake. */

import type { SeenTransactions } from '../../columns/changes.ts';
import type { Day, DayRange } from '../../columns/days.ts';
import type { DataFile } from '../../columns/files/data-file.ts';
import type { Column, Field } from '../../columns/types.ts';
import type { ReadRequest, Slice } from '../../connectors/source.ts';
import type { LakeTable } from '../../lake/table.ts';
import type { TableState } from '../../lake/types.ts';
import type { LakeName } from '../../platform/ports.ts';
import type { Copy, LoggedChanges, MergeRules, PieceOutput, RewriteTarget } from '../../rewrite/types.ts';
import type { HashKeyName } from '../../settings/tables/hash-key.ts';
import type { Table } from '../../settings/tables/resolve.ts';
import type { LoggedColumn, SegmentChanges } from '../../state/change-log.ts';
import type { RunSchema } from '../../state/run-schema.ts';
import type { StepRecord } from '../../state/types.ts';

export const SYNC_PLAN_FORMAT = 2;

export interface SyncPlan {
  runId: string;
  table: Table;
  lakeName: LakeName;
  currentDate: Day;
  allowEmpty: boolean;
  read: ReadPlan;
  write: WritePlan;
  /** The table as Plan found it. */
  before: {
    rows: number;
    state: TableState;
    /** Its files may hold rows that `where` leaves out, or columns that its schema no longer has. */
    holdsUnwanted: boolean;
  };
  /** Set when the run has values to hash. */
  hashKey?: HashKeyName;
  /** For a table that is not merged: the key by which the loaded files will be compared, and then thrown away. */
  comparedBy?: string[];
  /** What each of the run's commits stores as the table's state, besides the schema. */
  state: TableState;
  /** The last day read, which only the run's last commit stores. */
  readThrough?: Day;
  /** The token of the `reset` that this run carries out. */
  reset?: string;
}

/** What the source is asked for, and in which steps. */
export type ReadPlan = ReadAll | ReadWindow | ReadFromCursor | ReadFromLog;

export interface ReadSteps {
  request: ReadRequest;
  steps: LoadStep[];
  /**
   * How several steps see one moment of the source: from a snapshot that Hold keeps for them, or by taking turns
   * in one transaction on one connection. Without it, each step sees the source as it is then.
   */
  snapshot?: 'shared' | 'connection';
  /** The slices and the cursor's ceiling, if the plan may not show them (`sealed-read.ts`). */
  sealed?: { hashKey: HashKeyName; text: string };
}

export interface LoadStep {
  slice?: Slice;
  /** A loop step's own days. */
  days?: DayRange;
}

export interface ReadAll extends ReadSteps {
  kind: 'all';
}

export interface ReadWindow extends ReadSteps {
  kind: 'window';
  window: DayRange;
  dateColumn: string | undefined;
}

export interface ReadFromCursor extends ReadSteps {
  kind: 'cursor';
  cursor: CursorPlan;
}

export interface CursorPlan {
  column: string;
  /** The column's name in the settings. */
  field: string;
  /** A fingerprint of the source and the field. A saved cursor counts only for its own origin. */
  origin: string;
  /** The saved cursor that the run goes on from. */
  saved?: TableState['cursor'];
  /** Rows are read from this value on. Without it, all are. */
  since?: string;
  /** The saved cursor will not pass this value. With null, it stays where it is. */
  ceiling?: string | null;
  /** The source's greatest value, where the source can be asked for it. */
  greatest?: string;
  /** In a sealed read, in the place of `greatest`: whether the saved cursor was far above that. */
  wasAhead?: boolean;
  pending?: TableState['pendingCursor'];
}

/** Without `scans`, it has no steps. */
export interface ReadFromLog extends ReadSteps {
  kind: 'log';
  /** The whole table is read, and the changes made meanwhile are replayed over that. */
  scans: boolean;
  /** Why a table that followed the log has to be scanned, to follow "because". */
  whyRescan?: string;
  /** The id of the coverage that the changes come from, and the number of the segment after which they start. */
  coverage: string;
  after: number;
  /** A scan has them only once the log has been drained again, as that Drain step's output. */
  changes?: DrainedChanges;
}

/** One table's changes in a run of segments. */
export interface DrainedChanges extends Omit<SegmentChanges, 'table'> {
  columns: LoggedColumn[];
  /** The point that they bring the table to. */
  end: NonNullable<TableState['capture']>;
}

/** The days that a run reads, or null if it reads all rows. */
export const windowOf = (read: ReadPlan): DayRange | null => (read.kind === 'window' ? read.window : null);

/** What becomes of the rows that were read. */
export type WritePlan = WriteSwap | WriteAppend | WriteVersion | WriteMerge;

export interface WriteLayout {
  /** The columns that Daylake adds to the source's. */
  systemColumns: Column[];
  /** The values of those columns in a row that this run adds, as text. */
  stamps: Record<string, string>;
  /** The column whose day partitions the table. */
  partitionColumn?: string;
  /** The columns that identify a row, and so may not be null. Empty when rows are not matched by key. */
  key: string[];
  /** The run's rows replace all stored ones. */
  replacesAll: boolean;
  /** Whether Load's files go into the table as they are. If not, they are only the input of a rewrite. */
  keepsLoadedFiles: boolean;
}

export interface WriteSwap extends WriteLayout {
  kind: 'swap';
  /** Whether the run is refused if it finds no row where the table has some. */
  refusesEmpty: boolean;
  /** Each Load step swaps its own days, in a commit of its own. */
  eachStep: boolean;
}

export const swapsEachStep = (write: WritePlan): boolean => write.kind === 'swap' && write.eachStep;

export interface WriteAppend extends WriteLayout {
  kind: 'append';
}

export interface WriteVersion extends WriteLayout {
  kind: 'version';
  takenAt: string;
}

export interface WriteMerge extends WriteLayout {
  kind: 'merge';
  rules: MergeRules;
}

/** What a read strategy noticed in one step's rows. */
export interface RowsSeen {
  /** The greatest value read that the saved cursor may take. */
  cursor?: TableState['cursor'];
  /** The greatest cursor value among all rows that came, also those that were left out as too old. */
  greatestSeen?: string;
  /** A sample of the days of rows that the source sent although they lie outside the step's days. */
  daysOutside?: Day[];
}

/** What one Load step hands on. */
export interface LoadOutput extends RowsSeen {
  seenTransactions?: SeenTransactions;
  files: DataFile[];
}

/** A table's files, with the copies that the run has made so far in their originals' places. */
export interface StoredFiles {
  fields: Field[];
  list(days?: DayRange[]): Promise<DataFile[]>;
}

/** What Route and Commit work from. */
export interface RunResults {
  plan: SyncPlan;
  schema: RunSchema;
  /** The table with the schema that the run will commit. */
  target: RewriteTarget;
  /** What the Load steps wrote, in the order in which the rows were read, less what a loop's steps have committed. */
  fresh: DataFile[];
  /** Of a table with `capture: log`. */
  changes?: LoggedChanges;
  stored: LakeTable | undefined;
  /** Undefined if no stored row outlives the run. */
  storedFiles: StoredFiles | undefined;
  /** Of stored files. */
  copies: Copy[];
  loadSteps: StepRecord[];
  loads: LoadOutput[];
  rewrites: PieceOutput[];
}
