/**
 * Encodes Parquet files straight from Arrow's buffers. A file is one row group, so a reader on S3 gets each column
 * with one request. Its compressed pages wait in memory until it ends.
 *
 *     PAR1, the pages of each column in turn (`column-chunk.ts`), the footer, the footer's length, PAR1
 */
import type { Data } from 'apache-arrow';
import type { Batch, Field } from '../types.ts';
import { CODECS } from './codecs.ts';
import { ColumnChunk, type PageTools } from './column-chunk.ts';
import type { Compression } from './compression.ts';
import { encodeFooter, MAGIC } from './footer.ts';
import { schemaElements } from './schema.ts';
import { thriftLibrary } from './thrift.ts';

export interface ParquetEncoder {
  /** Adds one page to each column. The batch must have rows. */
  add(batch: Batch): void;
  /** The size of the pages so far. */
  bytes(): number;
  /** The whole file. It must have rows. */
  finish(): Buffer;
}

const CODEC_NAMES = { zstd: 'ZSTD', snappy: 'SNAPPY' } as const;

let rowNumbers = new Uint32Array();

/** Gives a function that starts a file. What it learns about a column in one file, it uses in the next. */
export async function parquetEncoders(
  fields: Field[],
  compression: Compression,
): Promise<() => ParquetEncoder> {
  const [thrift, compress] = await Promise.all([thriftLibrary, CODECS[compression]()]);
  const tools = { thrift, compress, tooVaried: new Set<number>() };
  return () => startFile(fields, compression, tools);
}

function startFile(fields: Field[], compression: Compression, tools: PageTools): ParquetEncoder {
  const chunks = fields.map((field) => new ColumnChunk(field, tools));
  const { thrift } = tools;
  const { format } = thrift;
  const codec = format.CompressionCodec[CODEC_NAMES[compression]];
  let rows = 0;

  return {
    add(batch) {
      if (batch.rows > rowNumbers.length) rowNumbers = new Uint32Array(batch.rows * 2).map((_, row) => row);
      const allRows = rowNumbers.subarray(0, batch.rows);
      for (const [index, chunk] of chunks.entries()) chunk.addPage(batch.columns[index] as Data, allRows);
      rows += batch.rows;
    },

    bytes: () => chunks.reduce((sum, chunk) => sum + chunk.bytes, 0),

    finish() {
      let offset = MAGIC.length;
      const finished = chunks.map((chunk) => {
        const { parts, metadata } = chunk.finish(offset);
        offset += chunk.bytes;
        return { parts, column: new format.ColumnMetaData({ ...metadata, codec }) };
      });
      const uncompressedBytes = chunks.reduce((sum, chunk) => sum + chunk.uncompressedBytes, 0);
      const group = { rows, uncompressedBytes, columns: finished.map(({ column }) => column) };
      const footer = encodeFooter(thrift, schemaElements(thrift, fields), [group]);
      return Buffer.concat([MAGIC, ...finished.flatMap(({ parts }) => parts), footer]);
    },
  };
}
