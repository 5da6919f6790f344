/** The DuckDB database and scratch folder of one Route or Merge step, with helpers to query it. */
import { rm } from 'node:fs/promises';
import { totalmem } from 'node:os';
import type { DuckDBValue } from '@duckdb/node-api';
import type { Key } from '../columns/keys.ts';
import { type Compression, DEFAULT_COMPRESSION, ZSTD_LEVEL } from '../columns/parquet/compression.ts';
import type { ColumnType, Field } from '../columns/types.ts';
import { DaylakeError, messageOf } from '../errors.ts';
import { type Database, withDatabase } from '../sql/database.ts';
import { quoteName, quoteText } from '../sql/quote.ts';
import { fetchFiles, scratchPath } from '../sql/scan.ts';
import { exactSql, fromDuckDb } from '../sql/values.ts';
import { keyColumns } from './keys.ts';
import type { InputFile, RewritePlatform } from './types.ts';

export interface Workspace extends RewritePlatform {
  db: Database;
}

const MEMORY_LIMITS = [160, 400, 1000, 4000].map((megabytes) => megabytes * 1e6);

const MOST_DICTIONARY_VALUES = 4096;
const PAGE_BYTES = 2 ** 19;

const isOutOfMemory = (error: unknown): boolean => messageOf(error).startsWith('Out of Memory');

/**
 * Runs `work` in a new database. DuckDB processes 2,048 rows at a time however wide they are, so when very wide rows
 * exhaust its memory, `work` is run again from the start with a higher limit.
 */
export async function withWorkspace<Result>(
  { store, limits, secrets }: RewritePlatform,
  work: (workspace: Workspace) => Promise<Result>,
): Promise<Result> {
  const ceiling = Math.min(totalmem(), process.constrainedMemory() || Infinity) * 0.6;
  for (const memoryBytes of [...MEMORY_LIMITS.filter((bytes) => bytes < ceiling), ceiling]) {
    try {
      return await withDatabase((db) => work({ db, store, limits, secrets }), { memoryBytes, threads: 1 });
    } catch (error) {
      if (!isOutOfMemory(error)) throw error;
    }
  }
  throw new DaylakeError(
    'LIMIT_EXCEEDED',
    'The rows are too wide to merge in this much memory. Leave the widest columns out with "excludeColumns", or use a reload type.',
  );
}

/** Downloads files, and deletes the local copies when `work` is done. */
export async function withFiles<Result>(
  { db, store }: Workspace,
  files: InputFile[],
  work: (paths: string[]) => Promise<Result>,
): Promise<Result> {
  const paths = await fetchFiles(db, store, files);
  const result = await work(paths);
  await Promise.all(paths.map((path) => rm(path)));
  return result;
}

export async function runSql({ db }: Workspace, sql: string): Promise<void> {
  await db.connection.run(sql);
}

export async function readRows({ db }: Workspace, sql: string): Promise<DuckDBValue[][]> {
  return (await db.connection.runAndReadAll(sql)).getRows();
}

export async function countRows(workspace: Workspace, rows: string): Promise<number> {
  return Number((await readRows(workspace, `SELECT count(*) FROM ${rows}`))[0]?.[0]);
}

/** Counts the rows for each value of an integer expression. */
export async function countBy(
  workspace: Workspace,
  expression: string,
  rows: string,
): Promise<Map<number, number>> {
  const counts = await readRows(
    workspace,
    `SELECT ${expression}, count(*) FROM ${rows} GROUP BY 1 ORDER BY 1`,
  );
  return new Map(counts.map(([value, count]) => [Number(value), Number(count)]));
}

export async function readKeys(workspace: Workspace, types: ColumnType[], rows: string): Promise<Key[]> {
  const list = keyColumns(types).map((name, index) => exactSql(name, types[index]));
  const keys = await readRows(workspace, `SELECT ${list} FROM ${rows}`);
  return keys.map((key) => key.map((value, index) => fromDuckDb(value, types[index])));
}

interface ParquetOutput {
  select: string;
  fields: Field[];
  compression?: Compression;
  /** Asks for a single row group. Its rows wait in memory. */
  isOneRowGroup?: boolean;
}

/** Writes a SELECT whose columns are `fields` to a local Parquet file, and deletes it when `work` is done. */
export async function withParquetFile<Result>(
  workspace: Workspace,
  { select, fields, compression = DEFAULT_COMPRESSION, isOneRowGroup }: ParquetOutput,
  work: (path: string) => Promise<Result>,
): Promise<Result> {
  const path = scratchPath(workspace.db);
  const ids = fields.map(({ id, name }) => `${quoteName(name)}: ${id}`);
  const options = [
    `FORMAT parquet, FIELD_IDS {${ids}}`,
    compression === 'zstd' ? `COMPRESSION zstd, COMPRESSION_LEVEL ${ZSTD_LEVEL}` : 'COMPRESSION snappy',
    // Once an int column has widened to long, Trino looks up the wrong hash in its bloom filter and finds no rows.
    'WRITE_BLOOM_FILTER false',
    // By default, DuckDB lists a fifth of a row group's values before it gives up on a dictionary.
    `DICTIONARY_SIZE_LIMIT ${MOST_DICTIONARY_VALUES}`,
    // And it makes pages of up to 100 MB, which the writer and every reader hold whole.
    `DATA_PAGE_SIZE_LIMIT ${PAGE_BYTES}`,
    // A row group waits in memory, uncompressed. This ends one of wide rows before its 122,880.
    isOneRowGroup ? `ROW_GROUP_SIZE ${2 ** 31}` : "ROW_GROUP_SIZE_BYTES '32MB'",
  ];
  await runSql(workspace, `COPY (${select}) TO ${quoteText(path)} (${options})`);
  const result = await work(path);
  await rm(path);
  return result;
}
