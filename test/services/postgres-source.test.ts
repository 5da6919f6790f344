import pg from 'pg';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { quoteName } from '../../functions/connectors/postgres/quote.ts';
import { openSource } from '../../functions/connectors/postgres/source/index.ts';
import { databaseContract } from '../support/database-contract.ts';
import { readerOf, testTypes } from '../support/databases.ts';
import { PASSWORD } from '../support/servers/database.ts';
import { POSTGRES_SERVERS } from '../support/servers/versions.ts';
import { CONTRACT_ROWS, sourceContract } from '../support/source-contract.ts';
import { openAt, readRows, readSlices } from '../support/sources.ts';

const UUID = 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11';
const NINES = '9'.repeat(38);

describe.each(POSTGRES_SERVERS)('$name', ({ start }) => {
  let db = null;
  const sql = (...statement) => db.query(...statement);
  const { open, read } = readerOf(openSource, () => db);

  beforeAll(async () => {
    // Each of these settings would change a value if the source went by it.
    const settings = {
      DateStyle: 'SQL,DMY',
      IntervalStyle: 'sql_standard',
      extra_float_digits: -5,
      bytea_output: 'escape',
      autovacuum: 'off',
    };
    db = await start({ timeZone: 'America/Chicago', tls: true, settings });
    await sql(`create table items(id int primary key, name text, day date);
    create type mood as enum ('calm', 'größer'); create type pair as (n bigint, t text);
    create domain price as numeric(8,3); create domain sale as price; create domain code as uuid; create domain ids as int[]`);
    await sql('insert into items select * from json_populate_recordset(null::items, $1)', [
      JSON.stringify(CONTRACT_ROWS),
    ]);
  });
  afterAll(() => db.stop());

  sourceContract('postgres', { open: () => openAt(openSource, db.url), listed: 'public.items' });

  databaseContract('postgres', {
    openSource,
    quoteName,
    database: () => db,
    series: (count) => `generate_series(1::bigint, ${count}) as seq`,
    timestamp: 'timestamp',
  });

  describe('types', () => {
    testTypes(
      [
        ['bool', 'false', 'boolean', 'false'],
        ['int2', '-32768', 'int', '-32768'],
        ['int4', '2147483647', 'int', '2147483647'],
        ['int8', '-9223372036854775808', 'long', '-9223372036854775808'],
        ['oid', '4294967295', 'long', '4294967295'],
        ['float4', '16777216', 'float', '16777216'],
        ['float4', "'NaN'", 'float', 'NaN'],
        ['float8', '0.30000000000000004', 'double', '0.30000000000000004'],
        ['float8', "'-Infinity'", 'double', '-Infinity'],
        ['numeric(12,2)', '-0.05', 'decimal(12,2)', '-0.05'],
        ['numeric(12,2)', '100000000', 'decimal(12,2)', '100000000.00'],
        ['numeric(12,2)', '0', 'decimal(12,2)', '0.00'],
        ['numeric(12,2)', "'NaN'", 'decimal(12,2)', null],
        ['numeric(38)', `-${NINES}`, 'decimal(38,0)', `-${NINES}`],
        ['numeric(38,38)', `0.${NINES}`, 'decimal(38,38)', `0.${NINES}`],
        ['numeric(18,1)', '900719925474099.3', 'decimal(18,1)', '900719925474099.3'],
        ['numeric(3,-5)', '12300000', 'decimal(8,0)', '12300000'],
        ['numeric(2,7)', '0.0000012', 'decimal(7,7)', '0.0000012'],
        ['numeric(39,1)', '1.5', 'string', '1.5'],
        ['numeric', '0.12345678901234567890123', 'string', '0.12345678901234567890123'],
        ['numeric', '7', 'string', '7'],
        ['money', '-92233720368547758.07', 'decimal(19,2)', '-92233720368547758.07'],
        ['sale', '1.5', 'decimal(8,3)', '1.500'],
        ['date', "'1969-12-31'", 'date', '1969-12-31'],
        ['date', "'0044-03-15 BC'", 'date', '-000043-03-15'],
        ['date', "'5874897-12-31'", 'date', '+5874897-12-31'],
        ['date', "'infinity'", 'date', null],
        ['date', "'-infinity'", 'date', null],
        ['timestamp', "'1899-12-31 23:59:59.999999'", 'timestamp', '1899-12-31T23:59:59.999999'],
        ['timestamp', "'0001-01-01 00:00:00.000001 BC'", 'timestamp', '0000-01-01T00:00:00.000001'],
        ['timestamp', "'294276-01-01'", 'timestamp', null],
        ['timestamp', "'-infinity'", 'timestamp', null],
        ['timestamptz', "'9999-12-31 20:00:00.000001-03'", 'timestamptz', '9999-12-31T23:00:00.000001Z'],
        ['timestamptz', "'infinity'", 'timestamptz', null],
        ['time', "'24:00'", 'string', '24:00:00'],
        ['timetz', "'10:00:00.000001+05:30'", 'string', '10:00:00.000001+05:30'],
        ['interval', "'1 year -2 days +0.000001 s'", 'string', 'P1Y-2DT0.000001S'],
        ['text', "''", 'string', ''],
        ['char(4)', "'😀'", 'string', '😀   '],
        ['bytea', "'\\x00ff'", 'binary', 'AP8='],
        ['uuid', `'${UUID}'`, 'string', UUID],
        ['code', `'${UUID}'`, 'string', UUID],
        ['mood', "'größer'", 'string', 'größer'],
        ['json', `'{"a":  1e400}'`, 'string', '{"a":  1e400}'],
        ['jsonb', `'{"a":9007199254740993}'`, 'string', '{"a": 9007199254740993}'],
        ['float8[]', "'{{0.30000000000000004},{null}}'", 'string', '[[0.30000000000000004],[null]]'],
        ['timestamptz[]', `'{"2024-01-01 00:00+00"}'`, 'string', '["2024-01-01T00:00:00+00:00"]'],
        ['bytea[]', "array['\\x00'::bytea]", 'string', '["\\\\x00"]'],
        ['ids', "'{1}'", 'string', '[1]'],
        ['pair', 'row(null, null)', 'string', '{"n":null,"t":null}'],
        ['daterange', "'[2024-02-01,2024-03-01)'", 'string', '[2024-02-01,2024-03-01)'],
        ['inet', "'10.0.0.1'", 'string', '10.0.0.1'],
        ['bit(3)', "'010'", 'string', '010'],
        ['point', "'(0.1,2)'", 'string', '(0.1,2)'],
        ['xml', "'<a>b</a>'", 'string', '<a>b</a>'],
      ],
      { read, sql },
    );

    test('random decimals of every scale equal their text', async () => {
      const columns = [0, 1, 2, 3, 4, 5, 9, 18].map(
        (scale) => `n::numeric(38,${scale}) as d${scale}, n::numeric(38,${scale})::text as t${scale}`,
      );
      const number = `(('x' || left(md5(g::text), 16))::bit(64)::bigint * 0.1 ^ (g % 30))`;
      const { rows } = await read({
        query: `select ${columns} from (select ${number} as n from generate_series(1, 600) g) numbers`,
      });
      const values = (kind) =>
        rows.map((row) =>
          Object.keys(row)
            .filter((name) => name[0] === kind)
            .map((name) => row[name]),
        );
      expect(values('d')).toEqual(values('t'));
    });

    test.each([
      ['LATIN1', 'Größe'],
      ['EUC_JP', '日本'],
    ])('text of a %s database arrives as Unicode', async (encoding, text) => {
      const other = await db.createDatabase(encoding, `encoding '${encoding}' locale 'C' template template0`);
      await other.query(`create table words as select '${text}'::text as "${text}"`);
      expect((await read('words', other.url)).rows).toEqual([{ [text]: text }]);
    });
  });

  test('zoned times go by their UTC day, and infinite ones count as null', async () => {
    await sql(`create table zoned(id int, at timestamptz); insert into zoned values
    (1, '2024-02-28 23:59:59.999999Z'), (2, '2024-02-29 00:00Z'), (3, '2024-02-29 23:59:59.999999Z'), (4, '2024-03-01 00:00Z'),
    (5, 'infinity'), (6, '-infinity'), (7, null), (8, '0044-03-15 00:00Z BC')`);
    const { source, request, column } = await open('zoned');
    const dated = { ...request, dateColumn: column('at') };
    const ids = (rows) => rows.map(({ id }) => id).join('');
    const idsOf = async (filter) => ids((await readRows(source, { ...dated, ...filter })).rows);
    expect(await idsOf({ days: { from: '2024-02-29', to: '2024-02-29' } })).toBe('23');
    expect(await idsOf({ days: { from: '2024-03-01', to: '9999-12-31' } })).toBe('4');
    expect(await idsOf({ since: { column: column('at'), value: '2024-03-01T00:00:00.000000Z' } })).toBe(
      '4567',
    );
    expect(await source.greatest(request, column('at'))).toBe('2024-03-01T00:00:00.000000Z');
    expect(await source.greatest(request, column('at'), '-000043-03-15T00:00:00.000000Z')).toBe(
      '-000043-03-15T00:00:00.000000Z',
    );
    expect((await readSlices(source, dated, { byDay: true, concurrency: 1, maxBytes: 16 })).map(ids)).toEqual(
      ['5678', '1', '23', '4'],
    );
  });

  test('with an index on the date column, the first slice looks up the rows without a day, and reads each once', async () => {
    await sql(`create table indexed(id int, at timestamptz, doc json); create index on indexed(at);
      insert into indexed values (1, '2024-02-28Z', '{}'), (2, '2024-02-29Z', '[]'), (3, '2024-03-01Z', null),
        (4, 'infinity', '1'), (5, '-infinity', '2'), (6, null, '3')`);
    const { source, request, column } = await open('indexed');
    const dated = { ...request, dateColumn: column('at') };
    const advice = { byDay: true, concurrency: 1, maxBytes: 150 };
    expect((await source.slice(dated, advice)).map(({ further }) => Boolean(further))).toEqual([true, false]);
    const slices = (await readSlices(source, dated, advice)).map((rows) =>
      rows.map(({ id }) => Number(id)).sort(),
    );
    expect(slices).toEqual([
      [4, 5, 6],
      [1, 2, 3],
    ]);
  });

  test('a partitioned table is listed once and read whole', async () => {
    await sql(`create table parted(id int primary key) partition by range (id);
    create table parted_low partition of parted for values from (0) to (500); create table parted_rest partition of parted default;
    insert into parted select generate_series(1, 1000)`);
    const { source, request } = await open('parted');
    expect((await source.listStreams()).filter((name) => name.includes('parted'))).toEqual(['public.parted']);
    const slices = await readSlices(source, request, { byDay: false, concurrency: 1, maxBytes: 4000 });
    expect(slices.map(({ length }) => length)).toEqual([500, 500]);
  });

  test("a role's search path, time limit and row security do not change what a table gives", async () => {
    await sql(`create user tenant password '${PASSWORD}'; create schema authorization tenant;
    alter user tenant set statement_timeout = 500;
    create table tenant.shadowed as select 'tenant' as place; create table public.shadowed as select 'public' as place;
    create table guarded as select generate_series(1, 2) as id;
    alter table guarded enable row level security; create policy first on guarded using (id = 1);
    grant select on tenant.shadowed, public.shadowed, guarded to tenant`);
    const url = db.url.replace('//daylake:', '//tenant:');
    expect((await read('shadowed', url)).rows).toEqual([{ place: 'public' }]);
    expect((await read('tenant.shadowed', url)).rows).toEqual([{ place: 'tenant' }]);
    expect((await read({ query: 'select place from shadowed, pg_sleep(0.6)' }, url)).rows).toEqual([
      { place: 'public' },
    ]);
    await expect(read('guarded', url)).rejects.toThrow(/would hide rows.*BYPASSRLS/);
    expect((await read({ query: 'select * from guarded' }, url)).rows).toEqual([{ id: '1' }]);
  });

  test('an error after the first rows fails the read', async () => {
    const query = 'select 1 / (50000 - g) as part from generate_series(1, 50000) g';
    await expect(read({ query })).rejects.toThrow(/division by zero/);
  });

  test('a stopped read does not stay on the server, waiting for a lock', async () => {
    const { source, request } = await open({
      query: 'select pg_advisory_xact_lock_shared(7)::text as waited',
    });
    const holder = new pg.Client({ connectionString: db.url });
    await holder.connect();
    onTestFinished(() => holder.end());
    await holder.query('select pg_advisory_lock(7)');
    const waiting = () => sql(`select 1 from pg_locks where locktype = 'advisory' and not granted`);

    const stop = new AbortController();
    const reading = readRows(source, request, undefined, stop.signal);
    await expect.poll(waiting, { timeout: 20_000 }).toHaveLength(1);
    stop.abort(new Error('Stopped by the test'));
    await expect(reading).rejects.toBe(stop.signal.reason);
    await expect.poll(waiting, { timeout: 20_000 }).toHaveLength(0);
  });

  test('a view over row security names the role whose policies hide the rows', async () => {
    await sql(`create user auditor password '${PASSWORD}' bypassrls; create role author;
    create table secured as select generate_series(1, 2) as id;
    alter table secured enable row level security; create policy first on secured using (id = 1);
    create view inner_view as select * from secured; alter view inner_view owner to author;
    create view outer_view as select * from inner_view;
    grant select on secured, inner_view, outer_view to auditor, author`);
    const url = db.url.replace('//daylake:', '//auditor:');
    for (const view of ['inner_view', 'outer_view']) {
      await expect(read(view, url)).rejects.toMatchObject({
        code: 'SOURCE_AUTH_FAILED',
        message: expect.stringMatching(
          /inner_view reads secured as its owner, author.*Give author BYPASSRLS/,
        ),
      });
    }
    expect((await read({ query: 'select * from outer_view' }, url)).rows).toEqual([{ id: '1' }]);
    await sql('alter role author bypassrls');
    expect((await read('outer_view', url)).rows).toHaveLength(2);

    await sql(`alter role author nobypassrls; alter user auditor nobypassrls;
    alter view inner_view set (security_invoker = on)`);
    await expect(read('inner_view', url)).rejects.toThrow(/Give the user BYPASSRLS/);
  });

  test('a byte that is no UTF-8 in a SQL_ASCII database is explained, with SQL that reads it', async () => {
    const other = await db.createDatabase('unchecked', `encoding 'SQL_ASCII' locale 'C' template template0`);
    await other.query(`create table people as select 'Ren' || chr(233) as name`);
    const error = await read('people', other.url).catch((thrown) => thrown);
    expect(error).toMatchObject({
      transient: false,
      message: expect.stringMatching(/0xe9.*SQL_ASCII database/),
    });
    const [, asText, asBytes] = /select (.*) for Windows-1252 text, or (.*) for the bytes/.exec(
      error.message,
    );
    const query = `select ${asText} as text, ${asBytes} as bytes from people`.replaceAll('COLUMN', 'name');
    expect((await read({ query }, other.url)).rows).toEqual([{ text: 'René', bytes: 'UmVu6Q==' }]);
  });

  test("an inheritance parent has no key, since its children's rows may repeat it", async () => {
    await sql(`create table parent(id int primary key); create table child(primary key (id)) inherits (parent);
    insert into parent values (1); insert into child values (1)`);
    expect(await read('parent')).toMatchObject({
      description: { primaryKey: [] },
      rows: [{ id: '1' }, { id: '1' }],
    });
    expect((await read('child')).description.primaryKey).toEqual(['id']);
  });
});
