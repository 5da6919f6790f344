/** What PostgreSQL's catalog says about tables and queries. */
import pg from 'pg';
import type { DatabaseColumn, Relation, TableName } from '../../database/dialect.ts';
import type { GrantedRelation } from '../../database/grants.ts';
import { asSubquery, notOneSelect } from '../../database/streams.ts';
import { isRowSecurityError } from '../connect.ts';
import { quoteName } from '../quote.ts';
import { explainRowSecurity } from './row-security.ts';
import { type BaseType, toColumn } from './types.ts';

const TABLES = `
  FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
  WHERE c.relkind IN ('r', 'p', 'm', 'v', 'f')`;

const BASE_TYPES = `
  WITH RECURSIVE chain(position, label, type, modifier) AS (
    SELECT position, pg_catalog.format_type(type, modifier), type, modifier
    FROM unnest($1::oid[], $2::int4[]) WITH ORDINALITY AS given(type, modifier, position)
    UNION ALL
    SELECT position, label, typbasetype, typtypmod
    FROM chain JOIN pg_catalog.pg_type t ON t.oid = type WHERE typtype = 'd'
  )
  SELECT label, modifier, pg_catalog.scale(0::money::numeric) AS scale,
    CASE WHEN typnamespace = 'pg_catalog'::regnamespace THEN typname ELSE '' END AS "builtIn",
    CASE WHEN typtype = 'e' THEN 'enum'
      WHEN typcategory IN ('A', 'C') OR typname IN ('record', '_record') THEN 'nested'
      ELSE 'plain' END AS form
  FROM chain JOIN pg_catalog.pg_type t ON t.oid = type WHERE typtype <> 'd' ORDER BY position`;

type Attribute = Pick<pg.FieldDef, 'name' | 'dataTypeID' | 'dataTypeModifier'>;

/** A partitioned table is listed once, without its partitions. */
export async function listTables(client: pg.Client): Promise<TableName[]> {
  const { rows } = await client.query<TableName>(
    `SELECT nspname AS schema, relname AS name ${TABLES}
       AND NOT relispartition AND nspname !~ '^(pg_|information_schema$)'
       AND pg_catalog.has_schema_privilege(n.oid, 'USAGE')
       AND pg_catalog.has_any_column_privilege(c.oid, 'SELECT')
       AND NOT EXISTS (SELECT FROM pg_catalog.pg_depend
         WHERE classid = 'pg_catalog.pg_class'::regclass AND objid = c.oid AND deptype = 'e')`,
  );
  return rows;
}

export async function inspectTable(
  client: pg.Client,
  { schema, name }: TableName,
): Promise<GrantedRelation | undefined> {
  const found = await client.query<{ relkind: string; isInherited: boolean }>(
    `SELECT relkind, relkind = 'r' AND EXISTS (SELECT FROM pg_catalog.pg_inherits WHERE inhparent = c.oid) AS "isInherited"
     ${TABLES} AND nspname = $1::text AND relname = $2::text`,
    [schema, name],
  );
  const [table] = found.rows;
  if (!table) return undefined;
  const from = `${quoteName(schema)}.${quoteName(name)}`;
  // Without row security, a policy that would hide rows is an error. The SELECT also takes the lock
  // that keeps the columns as they are until the transaction ends.
  await client.query(`SET LOCAL row_security = off; SELECT FROM ${from} LIMIT 0`).catch(async (error) => {
    throw isRowSecurityError(error) ? await explainRowSecurity(client, from, error) : error;
  });
  const { rows } = await client.query<
    Attribute & { inKey: number | null; isGranted: boolean; isIndexed: boolean }
  >(
    `SELECT attname AS name, atttypid AS "dataTypeID", atttypmod AS "dataTypeModifier",
       pg_catalog.array_position(conkey, attnum) AS "inKey",
       pg_catalog.has_column_privilege(attrelid, attnum, 'SELECT') AS "isGranted",
       EXISTS (SELECT FROM pg_catalog.pg_index WHERE indrelid = attrelid AND indkey[0] = attnum AND indisvalid
         AND indpred IS NULL AND pg_catalog.pg_index_column_has_property(indexrelid, 1, 'orderable')) AS "isIndexed"
     FROM pg_catalog.pg_attribute LEFT JOIN pg_catalog.pg_constraint ON conrelid = attrelid AND contype = 'p'
     WHERE attrelid = $1::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum`,
    [from],
  );
  const key = rows.filter(({ inKey }) => inKey).sort((a, b) => Number(a.inKey) - Number(b.inKey));
  // A parent's key does not hold across the tables that inherit from it, whose rows are read with its own.
  // And the part of a key that the user may read would not tell rows apart.
  const isKeyUsable = !table.isInherited && key.every(({ isGranted }) => isGranted);
  return {
    from,
    schema,
    stored: 'rpm'.includes(table.relkind),
    columns: await columnsOf(client, rows),
    primaryKey: isKeyUsable ? key.map((column) => column.name) : [],
    indexedColumns: rows
      .filter(({ isIndexed }) => isIndexed && !table.isInherited)
      .map((column) => column.name),
    deniedColumns: rows.filter(({ isGranted }) => !isGranted).map((column) => column.name),
  };
}

export async function inspectQuery(client: pg.Client, query: string): Promise<Relation> {
  // The extended protocol takes one statement, and a cursor takes only a SELECT that does not write.
  // Text that passes on its own cannot break out of the brackets that it is put in later.
  const declare = { text: `DECLARE checked NO SCROLL CURSOR FOR\n${query}`, queryMode: 'extended' };
  await client.query(declare).catch((error) => {
    const isNoSelect =
      error instanceof pg.DatabaseError && /^(42601|42P02|08P01|0A000|42P11)$/.test(`${error.code}`);
    throw isNoSelect ? notOneSelect(error.message) : error;
  });
  const from = asSubquery(query);
  const { fields } = await client.query(`SELECT * FROM ${from} LIMIT 0`).catch((error) => {
    throw error instanceof pg.DatabaseError && error.code === '42601' ? notOneSelect(error.message) : error;
  });
  return { from, stored: false, columns: await columnsOf(client, fields), primaryKey: [] };
}

async function columnsOf(client: pg.Client, attributes: Attribute[]): Promise<DatabaseColumn[]> {
  const { rows } = await client.query<BaseType & { label: string }>(BASE_TYPES, [
    attributes.map(({ dataTypeID }) => dataTypeID),
    attributes.map(({ dataTypeModifier }) => dataTypeModifier),
  ]);
  return rows.map((base, at) => toColumn(attributes[at]?.name ?? '', base.label, base));
}
