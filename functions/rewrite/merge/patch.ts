/**
 * An update often sets a few columns, such as a status and a time, in a few of a file's rows. The file's copy then has
 * the same rows in the same places, so only those columns are written again. The others' pages are copied as bytes.
 */

import { readFile } from 'node:fs/promises';
import type { DataFile } from '../../columns/files/data-file.ts';
import { storeParquetFile } from '../../columns/files/store-file.ts';
import { DEFAULT_COMPRESSION } from '../../columns/parquet/compression.ts';
import { spliceColumns } from '../../columns/parquet/splice.ts';
import type { Field } from '../../columns/types.ts';
import { quoteText, sqlType } from '../../sql/quote.ts';
import { scanSql } from '../../sql/scan.ts';
import { keyColumns } from '../keys.ts';
import { newDataKey } from '../output.ts';
import { namesOf, type RowModel } from '../row-model.ts';
import type { RewriteTarget } from '../types.ts';
import { countRows, readRows, runSql, type Workspace, withParquetFile } from '../workspace.ts';
import { haveSameValues } from './views.ts';

export interface FetchedFile {
  file: DataFile;
  path: string;
}

/** With more of a file's rows than this in `paired`, finding the changed columns costs about what it saves. */
const MOST_SHARE_OF_ROWS = 1 / 4;
/** And with more of its bytes than this in those columns, writing the whole file is as quick. */
const MOST_SHARE_OF_BYTES = 1 / 2;
/** The changed columns are sorted in memory, where a value takes up to 16 bytes, and its text. */
const MOST_BYTES_IN_MEMORY = 32 * 2 ** 20;

/**
 * Stores a copy of the file in which `rows` stand in for those of the table `paired`. Gives nothing if they have other
 * keys than those, or if a patch would not pay or cannot be spliced. The file must then be written again whole.
 */
export async function patchFile(
  workspace: Workspace,
  target: RewriteTarget,
  model: RowModel,
  origin: FetchedFile,
  rows: string,
): Promise<DataFile | undefined> {
  const count = await countRows(workspace, 'paired');
  if (count > origin.file.rows * MOST_SHARE_OF_ROWS || (await countRows(workspace, rows)) !== count)
    return undefined;
  const changed = await findChanges(workspace, model, rows, count);
  const content = changed.length > 0 && (await patchedContent(workspace, target, model, origin, changed));
  await runSql(workspace, 'DROP TABLE patches');
  if (!content) return undefined;
  const expected = { fields: target.fields, rows: origin.file.rows };
  const copy = await storeParquetFile(workspace.store, newDataKey(target), content, expected);
  return { ...copy, keyRange: origin.file.keyRange };
}

async function patchedContent(
  workspace: Workspace,
  target: RewriteTarget,
  model: RowModel,
  origin: FetchedFile,
  changed: Field[],
): Promise<Buffer | undefined> {
  const { path } = origin;
  const { groupRows, bytes, reusable } = await readLayout(workspace, target, path);
  const columns = model.columns.filter((column) => changed.includes(column) || !reusable.has(column.id));
  const kept = model.columns.filter((column) => !columns.includes(column));
  const rewrittenBytes = kept.reduce((rest, { id }) => rest - (reusable.get(id) ?? 0), bytes);
  if (rewrittenBytes > bytes * MOST_SHARE_OF_BYTES) return undefined;
  if ((await bytesInMemory(workspace, origin, columns)) > MOST_BYTES_IN_MEMORY) return undefined;

  const replacements = await writeColumns(workspace, target, path, columns, groupRows);
  return spliceColumns(target.fields, await readFile(path), replacements);
}

/**
 * Creates `patches`, the new rows with the `read_order` of those they replace, and gives the columns in which any
 * differs. Gives none unless the two sides match one to one: each has `count` rows, so that many keys must be in both.
 */
async function findChanges(
  workspace: Workspace,
  { columns, keyTypes }: RowModel,
  rows: string,
  count: number,
): Promise<Field[]> {
  const keys = keyColumns(keyTypes);
  const isSame = columns.map((column) => haveSameValues([column], 'result', 'paired'));
  await runSql(
    workspace,
    `CREATE OR REPLACE TABLE patches AS
     SELECT result.*, paired.read_order, ${isSame.map((sql, index) => `${sql} AS same${index}`)}
     FROM ${rows} AS result JOIN paired USING (${keys})`,
  );
  const [[matched, ...same] = []] = await readRows(
    workspace,
    `SELECT count(DISTINCT (${keys})), ${columns.map((_, index) => `bool_and(same${index})`)} FROM patches`,
  );
  return Number(matched) === count ? columns.filter((_, index) => !same[index]) : [];
}

interface Layout {
  /** The number of rows in each row group. */
  groupRows: number[];
  /** The size of all pages, uncompressed. */
  bytes: number;
  /** That size for each field that the file holds with the target's name, type and compression, by its id. */
  reusable: Map<number, number>;
}

async function readLayout(workspace: Workspace, target: RewriteTarget, path: string): Promise<Layout> {
  const { fields, compression = DEFAULT_COMPRESSION } = target;
  const columns = await readRows(
    workspace,
    `SELECT field_id, name, duckdb_type, bool_and(lower(compression) = ${quoteText(compression)}),
       sum(total_uncompressed_size), string_agg(row_group_num_rows, ',' ORDER BY row_group_id)
     FROM parquet_schema(${quoteText(path)}) JOIN parquet_metadata(${quoteText(path)}) ON name = path_in_schema
     WHERE field_id IS NOT NULL GROUP BY field_id, name, duckdb_type`,
  );
  const layout: Layout = { groupRows: [], bytes: 0, reusable: new Map() };
  for (const [id, name, type, hasCodec, bytes, groupRows] of columns) {
    const field = fields.find((each) => each.id === Number(id) && each.name === name);
    if (hasCodec && field && sqlType(field.type) === type) layout.reusable.set(field.id, Number(bytes));
    layout.bytes += Number(bytes);
    layout.groupRows = String(groupRows).split(',').map(Number);
  }
  return layout;
}

/** The footer cannot tell this, because a dictionary holds a long text once, however often it is used. */
async function bytesInMemory(
  workspace: Workspace,
  { file, path }: FetchedFile,
  columns: Field[],
): Promise<number> {
  const fixed = 16 * file.rows * columns.length;
  const texts = columns.filter(({ type }) => type === 'string' || type === 'binary');
  if (texts.length === 0) return fixed;
  const sums = texts.map(
    ({ name, type }) => `sum(${type === 'string' ? 'strlen' : 'octet_length'}(${name}))`,
  );
  const rows = `(FROM ${scanSql([path], texts)} UNION ALL SELECT ${namesOf(texts)} FROM patches)`;
  const [lengths = []] = await readRows(workspace, `SELECT ${sums} FROM ${rows}`);
  return lengths.reduce<number>((sum, length) => sum + Number(length), fixed);
}

/** For each row group of the file, a Parquet file with its patched rows in these columns. */
async function writeColumns(
  workspace: Workspace,
  { compression }: RewriteTarget,
  path: string,
  fields: Field[],
  groupRows: number[],
): Promise<Buffer[]> {
  const values = namesOf(fields).map(
    (name) => `if(patches.read_order IS NULL, stored.${name}, patches.${name}) AS ${name}`,
  );
  await runSql(
    workspace,
    `CREATE TABLE patched AS SELECT ${values}
     FROM ${scanSql([path], fields, 'read_order')} AS stored LEFT JOIN patches USING (read_order)
     ORDER BY stored.read_order`,
  );
  const files: Buffer[] = [];
  let first = 0;
  for (const rows of groupRows) {
    const select = `FROM patched WHERE rowid >= ${first} AND rowid < ${first + rows}`;
    const output = { select, fields, compression, isOneRowGroup: true };
    files.push(await withParquetFile(workspace, output, (written) => readFile(written)));
    first += rows;
  }
  await runSql(workspace, 'DROP TABLE patched');
  return files;
}
