/**
 * Makes a Parquet file out of the columns of others, without decoding a page. A column's pages in one row group, its
 * chunk, lie together and do not refer to their place in the file, so only the footer has to be written anew.
 */
import { isDeepStrictEqual } from 'node:util';
import type { ReadColumn, ReadElement } from 'parquetjs-lite/gen-nodejs/parquet_types.js';
import type { Field } from '../types.ts';
import { encodeFooter, MAGIC, type RowGroupEntry, rangesOf, readMetadata } from './footer.ts';
import { type Storage, schemaElements } from './schema.ts';
import { type Thrift, thriftLibrary } from './thrift.ts';

interface RowGroup {
  rows: number;
  /** By field id. */
  chunks: Map<number | null, Chunk>;
}

interface Chunk {
  storage: Storage;
  metadata: ReadColumn;
  /** Where the pages began in their file. */
  offset: number;
  pages: Buffer;
}

/**
 * A file with the columns `fields`. `replacements` has a file for each row group of `original`, with that group's rows
 * in some of the columns. The other columns come from `original`. Gives nothing if the replacements store a column in
 * different ways, since a file has one schema for all its row groups.
 */
export async function spliceColumns(
  fields: Field[],
  original: Buffer,
  replacements: Buffer[],
): Promise<Buffer | undefined> {
  const thrift = await thriftLibrary;
  const replacing = (await Promise.all(replacements.map(readRowGroups))).flat();
  const parts: Buffer[] = [MAGIC];
  const entries: RowGroupEntry[] = [];
  let storages: Storage[] | undefined;
  let offset = MAGIC.length;

  for (const [index, group] of (await readRowGroups(original)).entries()) {
    const replacement = replacing[index];
    if (replacement?.rows !== group.rows)
      throw new Error('A row group and its replacement differ in length.');
    const entry: RowGroupEntry = { rows: group.rows, uncompressedBytes: 0, columns: [] };
    const ofGroup: Storage[] = [];
    for (const { id, name } of fields) {
      const chunk = replacement.chunks.get(id) ?? group.chunks.get(id);
      if (!chunk) throw new Error(`Neither file has the field ${id}.`);
      entry.columns.push(metadataAt(thrift, chunk, name, offset));
      entry.uncompressedBytes += Number(chunk.metadata.total_uncompressed_size);
      ofGroup.push(chunk.storage);
      parts.push(chunk.pages);
      offset += chunk.pages.length;
    }
    storages ??= ofGroup;
    if (!isDeepStrictEqual(ofGroup, storages)) return undefined;
    entries.push(entry);
  }
  return Buffer.concat([...parts, encodeFooter(thrift, schemaElements(thrift, fields, storages), entries)]);
}

async function readRowGroups(file: Buffer): Promise<RowGroup[]> {
  const { schema, row_groups } = await readMetadata(rangesOf(file), file.length);
  return row_groups.map(({ num_rows, columns }) => {
    const chunks = columns.map(({ meta_data: metadata }, index): [number | null, Chunk] => {
      const { field_id, type, type_length, repetition_type } = schema[index + 1] as ReadElement;
      const offset = Number(metadata.dictionary_page_offset) || Number(metadata.data_page_offset);
      const pages = file.subarray(offset, offset + Number(metadata.total_compressed_size));
      return [field_id, { storage: { type, type_length, repetition_type }, metadata, offset, pages }];
    });
    return { rows: Number(num_rows), chunks: new Map(chunks) };
  });
}

/**
 * parquetjs-lite drops the fields that it does not know. Those are a bloom filter's place, which would be wrong in the
 * new file, and the flags that call a bound exact, which Load's files lack too.
 */
function metadataAt(
  { format }: Thrift,
  { metadata, offset }: Chunk,
  name: string,
  newOffset: number,
): object {
  return new format.ColumnMetaData({
    ...metadata,
    path_in_schema: [name],
    dictionary_page_offset: Number(metadata.dictionary_page_offset) ? newOffset : null,
    data_page_offset: Number(metadata.data_page_offset) - offset + newOffset,
  });
}
