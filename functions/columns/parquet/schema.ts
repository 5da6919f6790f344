/** How each of the lake's types is stored in Parquet, as Iceberg's specification maps them. */
import type { ReadElement } from 'parquetjs-lite/gen-nodejs/parquet_types.js';
import { type ColumnType, type DecimalType, decimalParts, type Field, isDecimal } from '../types.ts';
import type { Thrift } from './thrift.ts';

export interface PhysicalType {
  name: keyof Thrift['format']['Type'];
  /** Bytes for each value. 0 for booleans, which are bits, and for values that carry their own length. */
  width: number;
}

const INT32: PhysicalType = { name: 'INT32', width: 4 };
const INT64: PhysicalType = { name: 'INT64', width: 8 };
const BYTE_ARRAY: PhysicalType = { name: 'BYTE_ARRAY', width: 0 };

const PHYSICAL_TYPES: Record<Exclude<ColumnType, DecimalType>, PhysicalType> = {
  boolean: { name: 'BOOLEAN', width: 0 },
  int: INT32,
  long: INT64,
  float: { name: 'FLOAT', width: 4 },
  double: { name: 'DOUBLE', width: 8 },
  date: INT32,
  timestamp: INT64,
  timestamptz: INT64,
  string: BYTE_ARRAY,
  binary: BYTE_ARRAY,
};

export function physicalTypeOf(type: ColumnType): PhysicalType {
  if (!isDecimal(type)) return PHYSICAL_TYPES[type];
  const { precision } = decimalParts(type);
  if (precision <= 18) return precision <= 9 ? INT32 : INT64;
  const bitsWithSign = (10n ** BigInt(precision)).toString(2).length + 1;
  return { name: 'FIXED_LEN_BYTE_ARRAY', width: Math.ceil(bitsWithSign / 8) };
}

/**
 * What the layout of a column's pages depends on. DuckDB gives every long decimal 16 bytes, and makes a column
 * required, with no definition levels, if it can tell that there is no null.
 */
export type Storage = Pick<ReadElement, 'type' | 'type_length' | 'repetition_type'>;

/** The footer's `schema`: a root, and then the columns. `storages` is for pages that were written elsewhere. */
export function schemaElements({ format }: Thrift, fields: Field[], storages: Storage[] = []): object[] {
  const columns = fields.map(({ id, name, type }, index) => {
    const physical = physicalTypeOf(type);
    return new format.SchemaElement({
      name,
      field_id: id,
      repetition_type: format.FieldRepetitionType.OPTIONAL,
      type: format.Type[physical.name],
      ...(physical.name === 'FIXED_LEN_BYTE_ARRAY' && { type_length: physical.width }),
      ...storages[index],
      ...annotationOf(format, type),
    });
  });
  return [new format.SchemaElement({ name: 'table', num_children: fields.length }), ...columns];
}

/** Older readers know only `converted_type`. */
function annotationOf(format: Thrift['format'], type: ColumnType): object {
  const { DECIMAL, UTF8, DATE, TIMESTAMP_MICROS } = format.ConvertedType;
  const annotation = (converted_type: number, logical: object): object => ({
    converted_type,
    logicalType: new format.LogicalType(logical),
  });
  if (isDecimal(type)) {
    const parts = decimalParts(type);
    return { ...parts, ...annotation(DECIMAL, { DECIMAL: new format.DecimalType(parts) }) };
  }
  if (type === 'string') return annotation(UTF8, { STRING: new format.StringType() });
  if (type === 'date') return annotation(DATE, { DATE: new format.DateType() });
  if (type !== 'timestamp' && type !== 'timestamptz') return {};
  const unit = new format.TimeUnit({ MICROS: new format.MicroSeconds() });
  const TIMESTAMP = new format.TimestampType({ isAdjustedToUTC: type === 'timestamptz', unit });
  return annotation(TIMESTAMP_MICROS, { TIMESTAMP });
}
