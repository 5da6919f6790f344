/** pyarrow, through PyIceberg, and Trino read what the Parquet writer wrote, of every type. */
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { decimalParts, isDecimal } from '../../functions/columns/types.ts';
import { compareValues, formatValue, isFloating } from '../../functions/columns/values.ts';
import { dataFolder } from '../../functions/lake/paths.ts';
import { publishTable } from '../../functions/lake/publish/publish.ts';
import { openIcebergTable } from '../support/iceberg-table.ts';
import { parquetCases, WRITERS } from '../support/parquet-cases.ts';
import { startPyIceberg } from '../support/pyiceberg.ts';
import { startTrino } from '../support/servers/trino.ts';
import { FIELDS, valuesOf } from '../unit/columns/support.ts';

const trino = await startTrino();
const pyiceberg = startPyIceberg();
afterAll(() => Promise.all([trino.stop(), pyiceberg.stop()]));

/** Python's dates go from the year 1 to 9999. */
const DAYS = { min: -719_162, max: 2_932_896 };
const MICROS = fc.bigInt(BigInt(DAYS.min) * 86_400_000_000n, BigInt(DAYS.max) * 86_400_000_000n);
const readableValues = (type) =>
  ({ date: fc.integer(DAYS), timestamp: MICROS, timestamptz: MICROS })[type] ?? valuesOf(type);

const CASES = parquetCases(10, 2, readableValues);
/** Each case as it is encoded, and spliced with either half of its columns from DuckDB. */
const FILES = CASES.flatMap((each) => [
  [each, 'encoded', 0],
  [each, 'spliced', 0],
  [each, 'spliced', 10],
]);
const ROWS = FILES.flatMap(([{ rows }]) => rows);

/** One table of all the files. */
async function publishCases() {
  const t = openIcebergTable();
  const add = [];
  for (const [each, writer, number] of FILES)
    add.push(
      await WRITERS[writer](t.lake.store, `${dataFolder('t', 'a')}${add.length}.parquet`, each, number),
    );
  await t.commit('a', { fields: FIELDS, dayFieldId: undefined, add });
  await publishTable(t.lake, 't');
  return (await t.open()).metadataLocation;
}

const inAnyOrder = (rows) => rows.map((row) => JSON.stringify(row)).sort();
const asText = (textOf) =>
  ROWS.map((row) => row.map((value, at) => (value === null ? null : textOf(FIELDS[at].type, value))));

test('pyarrow reads every value exactly', async () => {
  const { rows } = await pyiceberg.read({ metadataLocation: await publishCases() });
  const read = rows.map((row) => FIELDS.map(({ name }) => row[name]));
  expect(inAnyOrder(read)).toEqual(inAnyOrder(asText(formatValue)));
});

/** SQL for a value as text that no client rounds, and the same text in JavaScript. */
function trinoText(type, name) {
  if (type === 'string') return `to_base64(to_utf8(${name}))`;
  if (type === 'binary') return `to_base64(${name})`;
  if (isFloating(type)) return `if(is_nan(${name}), 'NaN', to_hex(to_ieee754_64(${name})))`;
  return `cast(${name} AS varchar)`;
}

function expectedText(type, value) {
  if (type === 'string') return Buffer.from(value).toString('base64');
  if (type.startsWith('timestamp')) return formatValue(type, value).replace('T', ' ').replace('Z', ' UTC');
  if (!isFloating(type)) return formatValue(type, value);
  const bytes = Buffer.alloc(8);
  bytes.writeDoubleBE(value);
  return Number.isNaN(value) ? 'NaN' : bytes.toString('hex').toUpperCase();
}

function trinoLiteral(type, value) {
  const text = expectedText(type, value);
  if (type === 'string') return `from_utf8(from_base64('${text}'))`;
  if (type === 'binary') return `from_base64('${text}')`;
  if (isFloating(type)) return `cast(from_ieee754_64(x'${text}') AS ${type === 'float' ? 'real' : 'double'})`;
  if (isDecimal(type)) return `cast('${text}' AS decimal(${Object.values(decimalParts(type))}))`;
  return /^(date|timestamp)/.test(type)
    ? `${type.replace('tz', '')} '${text}'`
    : `cast('${text}' AS ${type === 'long' ? 'bigint' : type})`;
}

test("Trino reads every value exactly, and finds each file's least and greatest through its statistics", async () => {
  const table = await trino.register(await publishCases());
  const read = await trino.query(
    `SELECT ${FIELDS.map(({ type, name }) => `${trinoText(type, name)} AS ${name}`)} FROM ${table}`,
  );
  expect(inAnyOrder(read.map(Object.values))).toEqual(inAnyOrder(asText(expectedText)));

  for (const [column, { name, type }] of FIELDS.entries()) {
    const valuesIn = (rows) =>
      rows.map((row) => row[column]).filter((value) => value !== null && !Number.isNaN(value));
    // Trino compares the two zeros as equal in a row, and as different in a list.
    const ends = CASES.map(({ rows }) => valuesIn(rows).sort(compareValues))
      .flatMap((values) => [...values.slice(0, 1), ...values.slice(-1)])
      .filter((value) => !isFloating(type) || value !== 0);
    const wanted = valuesIn(ROWS).filter((value) => ends.some((end) => compareValues(end, value) === 0));
    const [{ found, nulls }] = await trino.query(`SELECT
      (SELECT count(*) FROM ${table} WHERE ${name} IN (${ends.map((end) => trinoLiteral(type, end))})) AS found,
      (SELECT count(*) FROM ${table} WHERE ${name} IS NULL) AS nulls`);
    expect([found, nulls], type).toEqual([wanted.length, ROWS.filter((row) => row[column] === null).length]);
  }
});
