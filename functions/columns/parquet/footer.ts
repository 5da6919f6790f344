/** Writes a Parquet file's footer, and reads it back. */
import type { FileMetaData } from 'parquetjs-lite/gen-nodejs/parquet_types.js';
import { type Thrift, thriftLibrary } from './thrift.ts';

export type ReadRange = (offset: number, length: number) => Promise<Buffer>;

/** One column of one row group. The bounds are in Parquet's plain encoding. */
export interface Chunk {
  rows: number;
  nulls?: number;
  min?: Buffer;
  max?: Buffer;
}

export interface FooterColumn {
  /** Stored as INT32 or INT64, which are little-endian. A decimal may be that, or big-endian bytes. */
  isInteger: boolean;
  chunks: Chunk[];
}

export interface Footer {
  rows: number;
  /** By field id. */
  columns: Map<number, FooterColumn>;
}

export interface RowGroupEntry {
  rows: number;
  uncompressedBytes: number;
  /** The `ColumnMetaData` of each column. */
  columns: object[];
}

/** A file begins and ends with this. */
export const MAGIC = Buffer.from('PAR1');
/** The footer's length, then `PAR1`. */
const TRAILER_BYTES = 8;
/** Java's reader ignores the statistics of text unless this has the form "name version number". */
const CREATED_BY = 'daylake version 1.0.0';

/** All that follows a file's last page. */
export function encodeFooter({ format, encode }: Thrift, schema: object[], groups: RowGroupEntry[]): Buffer {
  const row_groups = groups.map(
    ({ rows, uncompressedBytes, columns }) =>
      new format.RowGroup({
        num_rows: rows,
        total_byte_size: uncompressedBytes,
        // `file_offset` is required, and the format says to write 0.
        columns: columns.map((meta_data) => new format.ColumnChunk({ file_offset: 0, meta_data })),
      }),
  );
  const footer = encode(
    new format.FileMetaData({
      version: 1,
      created_by: CREATED_BY,
      schema,
      num_rows: groups.reduce((sum, { rows }) => sum + rows, 0),
      row_groups,
      // Without these, readers do not trust the statistics.
      column_orders: schema
        .slice(1)
        .map(() => new format.ColumnOrder({ TYPE_ORDER: new format.TypeDefinedOrder() })),
    }),
  );
  const length = Buffer.alloc(4);
  length.writeUInt32LE(footer.length);
  return Buffer.concat([footer, length, MAGIC]);
}

export const rangesOf =
  (file: Buffer): ReadRange =>
  async (offset, length) =>
    file.subarray(offset, offset + length);

export async function readMetadata(read: ReadRange, size: number): Promise<FileMetaData> {
  const { decodeFooter } = await thriftLibrary;
  const trailer = await read(Math.max(size - TRAILER_BYTES, 0), TRAILER_BYTES);
  if (!MAGIC.equals(trailer.subarray(4))) throw new Error('it does not end as Parquet does');
  const length = trailer.readUInt32LE();
  return decodeFooter(await read(size - TRAILER_BYTES - length, length));
}

/** The row count and column statistics of a file with no nested column. */
export async function readFooter(read: ReadRange, size: number): Promise<Footer> {
  const { format } = await thriftLibrary;
  const footer = await readMetadata(read, size);

  const columns = new Map<number, FooterColumn>();
  for (const [index, { field_id, type }] of footer.schema.slice(1).entries()) {
    const chunks = footer.row_groups.map((group): Chunk => {
      const statistics = group.columns[index]?.meta_data.statistics;
      return {
        rows: Number(group.num_rows),
        nulls: statistics?.null_count?.valueOf(),
        min: bytesOf(statistics?.min_value),
        max: bytesOf(statistics?.max_value),
      };
    });
    const isInteger = type === format.Type.INT32 || type === format.Type.INT64;
    if (field_id !== null) columns.set(field_id, { isInteger, chunks });
  }
  // `columns` comes first on purpose. As `{ rows, columns }` this object would share its V8 shape with `Batch`, and
  // this count, a float, would make V8 store every batch's row count as a float.
  return { columns, rows: Number(footer.num_rows) };
}

const bytesOf = (bound: string | Buffer | null | undefined): Buffer | undefined =>
  typeof bound === 'string' ? Buffer.from(bound) : (bound ?? undefined);
