/** Divides a read into ranges of days or of keys. Their boundaries come from a sample of the rows. */
import { type Day, isDay } from '../../columns/days.ts';
import { isTimeType } from '../../columns/types.ts';
import { systemCodeOf } from '../../errors.ts';
import type { Slice, SliceAdvice } from '../source.ts';
import { countSlices, joinEvenly, rangesBetween, type Sized, totalBytes } from './boundaries.ts';
import type { DatabaseColumn, Estimate, Grammar, Scope, Session } from './dialect.ts';
import { compareDay, compareKey, hasNoValue, whereClause } from './filters.ts';

export interface DatabaseSlice {
  /** Added to the conditions of the read. */
  conditions: string[];
  /** A condition for further rows, none of which meets `conditions`. They get a SELECT of their own. */
  further?: string;
  /** Whether a row stays in this slice for as long as its identifying key does not change. */
  isByKey: boolean;
}

/** A step without a slice reads all that its request asks for. */
export function asDatabaseSlice(slice: Slice = { conditions: [], isByKey: false }): DatabaseSlice {
  return slice as DatabaseSlice;
}

type Conditions = string[];

interface Planning {
  session: Session;
  grammar: Grammar;
  scope: Scope;
  estimate: Estimate;
  advice: SliceAdvice;
  /** The columns to slice by. */
  key: DatabaseColumn[];
}

/** PostgreSQL's code for a type whose operators lie outside the search path. A read is not sliced by such a key. */
const NO_SUCH_OPERATOR = '42883';

const SAMPLED_KEYS = { least: 4000, forEachSlice: 100 };
const SAMPLED_DAYS = { least: 50_000, forEachSlice: 500 };

export async function planSlices(
  { session, grammar, scope, advice }: Omit<Planning, 'estimate' | 'key'>,
  dateColumn: DatabaseColumn | undefined,
  identifyingKey = scope.relation.primaryKey,
): Promise<DatabaseSlice[]> {
  const sliced = (ranges: Conditions[], isByKey: boolean): DatabaseSlice[] =>
    ranges.map((conditions) => ({ conditions, isByKey }));
  const identity = sliceableColumns(scope, identifyingKey);
  const key = identity.length > 0 ? identity : sliceableColumns(scope, scope.relation.primaryKey);
  if (!dateColumn && key.length === 0) return sliced([[]], true);

  const estimate = await session.estimate(scope, advice.maxBytes);
  // Each slice of a view or query runs it again, so those are sliced only when they must be.
  const concurrency = scope.relation.stored ? advice.concurrency : 1;
  const planning = { session, grammar, scope, estimate, key, advice: { ...advice, concurrency } };
  const count = countSlices(estimate.bytes, planning.advice);
  if (count === 1) return sliced([[]], true);
  // A row's day can change between two steps, which only a snapshot hides.
  const prefersDays =
    advice.byDay && !(identity.length > 0 && (await session.outsideSnapshot(scope.relation)));
  if (dateColumn && (prefersDays || key.length === 0)) {
    return sliceByDays(planning, dateColumn, count);
  }
  const ranges =
    (await sliceDenseKey(planning, count)) ?? (await sliceByKey(planning, [], estimate.bytes, count));
  return sliced(ranges, identity.length > 0);
}

/**
 * A key's columns that a read can be sliced by. Any of them will do, since none changes while the key stands still.
 * The plan stores their values, so an excluded column is never used.
 */
function sliceableColumns({ columns }: Scope, names: string[]): DatabaseColumn[] {
  return names.flatMap((name) => columns.filter((column) => column.name === name && column.canSliceBy));
}

/** Holds for the rows with a null in the key, which only a key from the settings can have. */
function hasNullKey({ scope, key }: Planning): string | undefined {
  const nullable = key.filter(({ name }) => !scope.relation.primaryKey.includes(name));
  return nullable.map(({ quoted }) => `${quoted} IS NULL`).join(' OR ') || undefined;
}

/** The rows that meet `unordered` lie in no range or in several, so they all go with the first. */
function withUnorderedRows(ranges: Conditions[], unordered: string | undefined): Conditions[] {
  if (!unordered) return ranges;
  return ranges.map((bounds, at) =>
    at === 0 ? bounds.map((bound) => `${bound} OR ${unordered}`) : [...bounds, `NOT (${unordered})`],
  );
}

/** SQL for about `rows` of the rows that `within` picks, whose size is `bytes`, and their share of those. */
function sampleOf(
  planning: Planning,
  within: string[],
  bytes: number,
  rows: number,
): { sql: string; share: number } {
  const { grammar, scope, estimate } = planning;
  const { from, share } = estimate.pages ?? { from: scope.relation.from, share: 1 };
  const kept = Math.min(1, rows / (estimate.rows * share * (bytes / estimate.bytes)));
  const thinning = kept < 1 ? [`${grammar.random} < ${kept}`] : [];
  return { sql: from + whereClause([...thinning, ...scope.conditions, ...within]), share: share * kept };
}

async function sliceByDays(
  planning: Planning,
  column: DatabaseColumn,
  count: number,
): Promise<DatabaseSlice[]> {
  const { grammar, scope, key, advice } = planning;
  const days = await estimateDaySizes(planning, column, count);
  const joined = joinEvenly(days, countSlices(totalBytes(days), advice), advice.maxBytes);
  const boundaries = joined.slice(1).map(({ value }) => value);
  const ranges = rangesBetween(boundaries, (operator, day) => compareDay(grammar, column, operator, day));

  const dayless = hasNoValue(grammar, column);
  // Joined by OR, the first days and the rows without one would be found by a scan of the whole table.
  const looksUpDayless =
    ranges.length > 1 && isTimeType(column.type) && scope.relation.indexedColumns?.includes(column.name);

  const slices: DatabaseSlice[] = [];
  for (const [at, conditions] of withUnorderedRows(ranges, dayless).entries()) {
    const bytes = joined[at]?.bytes ?? 0;
    if (bytes > advice.maxBytes && key.length > 0) {
      const parts = await sliceByKey(planning, conditions, bytes, countSlices(bytes, advice));
      slices.push(...parts.map((part) => ({ conditions: part, isByKey: false })));
    } else if (at === 0 && looksUpDayless) {
      slices.push({
        conditions: [...(ranges[0] ?? []), `NOT (${dayless})`],
        further: dayless,
        isByKey: false,
      });
    } else slices.push({ conditions, isByKey: false });
  }
  return slices;
}

/** The size of each sampled day, in order. The rows without a day come first, as the day ''. */
async function estimateDaySizes(
  planning: Planning,
  column: DatabaseColumn,
  count: number,
): Promise<Sized<Day>[]> {
  const { session, grammar, estimate } = planning;
  const rows = Math.max(SAMPLED_DAYS.least, SAMPLED_DAYS.forEachSlice * count);
  const { sql, share } = sampleOf(planning, [], estimate.bytes, rows);
  const groups = await session.query(
    `SELECT ${grammar.dayOf(column)}, SUM(${estimate.rowBytes}) FROM ${sql} GROUP BY 1`,
  );
  const sizes = new Map<Day, number>();
  for (const [text, bytes] of groups) {
    const day = text && isDay(text) ? text : '';
    sizes.set(day, (sizes.get(day) ?? 0) + Number(bytes) / share);
  }
  return [...sizes.keys()].sort().map((value) => ({ value, bytes: sizes.get(value) ?? 0 }));
}

async function sliceByKey(
  planning: Planning,
  within: Conditions,
  bytes: number,
  count: number,
): Promise<Conditions[]> {
  const { session, grammar, key } = planning;
  await session.query('SAVEPOINT cuts');
  const boundaries = await findKeyBoundaries(planning, within, bytes, count).catch(async (error: unknown) => {
    if (systemCodeOf(error) !== NO_SUCH_OPERATOR) throw error;
    await session.query('ROLLBACK TO SAVEPOINT cuts');
    return [];
  });
  const ranges = rangesBetween(boundaries, (operator, boundary) =>
    compareKey(grammar, key, operator, boundary),
  );
  return withUnorderedRows(ranges, hasNullKey(planning)).map((range) => [...within, ...range]);
}

/** Each boundary is a literal for each of the key's columns. */
async function findKeyBoundaries(
  planning: Planning,
  within: Conditions,
  bytes: number,
  count: number,
): Promise<string[][]> {
  const { session, grammar, key, estimate, advice } = planning;
  const nullKey = hasNullKey(planning);
  const rows = Math.max(SAMPLED_KEYS.least, SAMPLED_KEYS.forEachSlice * count);
  const { sql, share } = sampleOf(planning, nullKey ? [...within, `NOT (${nullKey})`] : within, bytes, rows);
  // The key's columns get aliases, so that ORDER BY cannot confuse a column of the table with one of the result.
  const names = key.map((_, at) => `key${at}`);
  const renamed = key.map((column, at) => ({ ...column, quoted: `sample.${names[at]}` }));
  const sampled = await session.query(
    `SELECT sample.bytes, ${renamed.map(grammar.literalOf).join(', ')} FROM (` +
      `SELECT ${estimate.rowBytes} AS bytes, ${key.map(({ quoted }, at) => `${quoted} AS ${names[at]}`).join(', ')} ` +
      `FROM ${sql}) AS sample ORDER BY ${renamed.map(({ quoted }) => `${quoted} ${grammar.ascending}`).join(', ')}`,
  );
  const keys = sampled.map(([size, ...literals]) => ({
    value: literals.map(String),
    bytes: Number(size) / share,
  }));
  const joined = joinEvenly(keys, countSlices(totalBytes(keys), advice), advice.maxBytes);
  // If only some columns of the key are used, the same boundary can come up twice.
  const boundaries = joined
    .map(({ value }) => value)
    .filter((boundary, at, all) => at > 0 && `${boundary}` !== `${all[at - 1]}`);
  return (await canFilterBy(planning, boundaries)) ? boundaries : [];
}

/** The slices filter with `<` and `>=`, which need not agree with the order that the sample was sorted in. */
async function canFilterBy(
  { session, grammar, scope, key, estimate }: Planning,
  boundaries: string[][],
): Promise<boolean> {
  const [first, ...later] = boundaries;
  if (!first) return false;
  // The boundaries come from these rows, and the whole table might be scanned up to the first.
  const from = estimate.pages?.from ?? scope.relation.from;
  const finds = async (condition: string): Promise<boolean> =>
    (await session.query(`SELECT 1 FROM ${from} WHERE ${condition} LIMIT 1`)).length > 0;
  // A boundary that the database cannot compare with the key would leave every slice empty.
  if (!(await finds(compareKey(grammar, key, '>=', first)))) return false;
  // Where a boundary lies below the one before it, the rows between the two would be read twice.
  const overlaps = later.map(
    (boundary, at) =>
      `((${compareKey(grammar, key, '>=', boundary)}) AND (${compareKey(grammar, key, '<', boundaries[at] ?? boundary)}))`,
  );
  return later.length === 0 || !(await finds(overlaps.join(' OR ')));
}

/** Where sampling would scan the table, an integer key with few gaps is divided evenly between its MIN and MAX. */
async function sliceDenseKey(planning: Planning, count: number): Promise<Conditions[] | undefined> {
  const { session, scope, estimate, advice } = planning;
  const { relation, conditions } = scope;
  const [column] = planning.key;
  if (estimate.pages || conditions.length > 0 || relation.primaryKey.length > 1) return undefined;
  if (!column || column.name !== relation.primaryKey[0]) return undefined;
  if (!/^(int|long|decimal\(\d+,0\))$/.test(column.type)) return undefined;
  const { quoted } = column;
  const [[least, greatest] = []] = await session.query(
    `SELECT MIN(${quoted}), MAX(${quoted}) FROM ${relation.from}`,
  );
  if (!least || !greatest) return undefined;
  const span = BigInt(greatest) - BigInt(least) + 1n;
  if (span > estimate.rows * 2) return undefined;
  // Sized as if there were no gaps, since they may all lie in other slices.
  const needed = countSlices((estimate.bytes / estimate.rows) * Number(span), advice);
  const parts = Math.min(Math.max(count, needed), Number(span));
  const boundaries = Array.from(
    { length: parts - 1 },
    (_, at) => BigInt(least) + (span * BigInt(at + 1)) / BigInt(parts),
  );
  return rangesBetween(boundaries, (operator, boundary) => `${quoted} ${operator} ${boundary}`);
}
