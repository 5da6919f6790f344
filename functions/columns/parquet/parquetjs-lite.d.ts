/**
 * The part of this untyped library that Daylake uses: the structures of `parquet.thrift`. Its own rows are not exact,
 * so none are declared.
 */
declare module 'parquetjs-lite/gen-nodejs/parquet_types.js' {
  interface Int64 {
    valueOf(): number;
  }

  /** Bytes come as a string when they happen to be UTF-8. */
  interface ReadStatistics {
    min_value: string | Buffer | null;
    max_value: string | Buffer | null;
    null_count: Int64 | null;
  }

  export interface ReadElement {
    field_id: number | null;
    type: number | null;
    type_length: number | null;
    repetition_type: number | null;
  }

  export interface ReadColumn {
    statistics: ReadStatistics | null;
    dictionary_page_offset: Int64 | null;
    data_page_offset: Int64;
    total_compressed_size: Int64;
    total_uncompressed_size: Int64;
  }

  export interface Writable {
    write(protocol: object): void;
  }

  export class FileMetaData implements Writable {
    constructor(fields?: object);
    write(protocol: object): void;
    num_rows: Int64;
    /** The root, then each column. */
    schema: ReadElement[];
    row_groups: { num_rows: Int64; columns: { meta_data: ReadColumn }[] }[];
  }

  /** One that is only written. */
  export type Structure = new (fields?: object) => Writable;

  export const ColumnChunk: Structure;
  export const ColumnMetaData: Structure;
  export const ColumnOrder: Structure;
  export const DataPageHeader: Structure;
  export const DateType: Structure;
  export const DecimalType: Structure;
  export const DictionaryPageHeader: Structure;
  export const LogicalType: Structure;
  export const MicroSeconds: Structure;
  export const PageEncodingStats: Structure;
  export const PageHeader: Structure;
  export const RowGroup: Structure;
  export const SchemaElement: Structure;
  export const Statistics: Structure;
  export const StringType: Structure;
  export const TimestampType: Structure;
  export const TimeUnit: Structure;
  export const TypeDefinedOrder: Structure;

  type Enum<Name extends string> = Record<Name, number>;

  export const Type: Enum<
    'BOOLEAN' | 'INT32' | 'INT64' | 'FLOAT' | 'DOUBLE' | 'BYTE_ARRAY' | 'FIXED_LEN_BYTE_ARRAY'
  >;
  export const ConvertedType: Enum<'UTF8' | 'DECIMAL' | 'DATE' | 'TIMESTAMP_MICROS'>;
  export const FieldRepetitionType: Enum<'OPTIONAL'>;
  export const Encoding: Enum<'PLAIN' | 'RLE' | 'RLE_DICTIONARY'>;
  export const CompressionCodec: Enum<'SNAPPY' | 'ZSTD'>;
  export const PageType: Enum<'DATA_PAGE' | 'DICTIONARY_PAGE'>;
}

declare module 'parquetjs-lite/lib/util.js' {
  export function decodeThrift(target: object, bytes: Buffer): void;
}
