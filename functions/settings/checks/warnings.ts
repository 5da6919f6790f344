/** What a save accepts but warns of. */
import { cleanName } from '../../columns/names.ts';
import { sourceOf } from '../../connectors/index.ts';
import { isSelected, lakeColumnName } from '../tables/columns.ts';
import type { Table } from '../tables/resolve.ts';
import { SYNC_TYPES, type SyncType, type SyncTypeRow } from '../tables/sync-types.ts';
import type { TableSettings } from '../types.ts';
import type { SettingsWarning } from './findings.ts';

const UPDATE_TIME = /updat|modif|(?<!ex)chang|edited|touched|last_?(seen|write)|(^|_)(mtime|upd|mod)(_|$)/;
const COUNTER = /version|revision|sequence|(^|_)(seq|lsn)(_|$)/;
const ARRIVAL = /creat|insert|added|ingest|load|receiv|logged|recorded|(^|_)id$/;

/** Tells whether a setting has any effect. One that is not listed always has. */
const IS_USED: Partial<Record<keyof TableSettings, (type: SyncTypeRow, table: Table) => boolean>> = {
  dateColumn: ({ group }) => group !== 'append' && group !== 'tracked',
  synchronizeDays: ({ reads }) => reads === 'window',
  loopIncrement: ({ loops }) => loops === true,
  fullReloadWhenEmpty: ({ reads }) => reads === 'window',
  fullReloadStartDate: ({ writes }) => writes === 'swap-days',
  // A snapshot table is verified by its key. And a database's read of any table with a dateColumn can be sliced by it.
  primaryKey: ({ key, group }, { source, dateColumn }) =>
    key !== undefined ||
    group === 'snapshot' ||
    (dateColumn !== undefined && sourceOf(source).abilities.isDatabase),
  cursorField: ({ reads }, { source }) => reads === 'cursor' || sourceOf(source).abilities.readsFiles,
  lookback: ({ reads }) => reads === 'cursor',
  supportedModes: ({ group }) => group === 'tracked',
};

/** Of the settings that only some types use. One that merely speeds the type's read up counts if it is written. */
export function usedSettings(table: Table, written: TableSettings, syncType: SyncType): string[] {
  const type = SYNC_TYPES[syncType];
  const onlyHelps: Record<string, boolean> = { primaryKey: !type.key, cursorField: type.reads !== 'cursor' };
  return Object.entries(IS_USED)
    .filter(([setting, isUsed]) => isUsed(type, table) && (setting in written || !onlyHelps[setting]))
    .map(([setting]) => setting);
}

/** `written` is the table without its defaults. `cursor` is the column in effect, where that is known. */
export function tableWarnings(
  table: Table,
  written: TableSettings,
  syncType: SyncType,
  cursor = table.cursorField,
): SettingsWarning[] {
  const type = SYNC_TYPES[syncType];
  const warnings: SettingsWarning[] = [];
  const warn = (code: SettingsWarning['code'], setting: string, message: string): void => {
    warnings.push({ code, message: `Table "${table.id}" ${message}`, path: ['tables', table.id, setting] });
  };

  for (const [setting, isUsed] of Object.entries(IS_USED)) {
    if (setting in written && !isUsed(type, table)) {
      warn(
        'SETTING_UNUSED',
        setting,
        `is ${syncType}, which does not use ${setting}. Remove it, or choose another type.`,
      );
    }
  }
  if (table.format && !sourceOf(table.source).abilities.readsFiles) {
    warn('SETTING_UNUSED', 'format', 'reads no files, so its format is not used. Remove it.');
  }
  if (['reload', 'snapshot'].includes(type.group) && UPDATE_TIME.test(cleanName(table.dateColumn ?? ''))) {
    warn(
      'DATE_COLUMN_MOVES',
      'dateColumn',
      `takes its days from "${table.dateColumn}", which looks like an update time, so a changed row can land in two days. Use a column that never changes, or an upsert type.`,
    );
  }
  if (type.reads === 'cursor' && cursor && !looksRising(cleanName(cursor), type)) {
    warn(
      'CURSOR_MAY_NOT_RISE',
      'cursorField',
      `has the cursor "${cursor}", which may not rise with every ${type.group === 'append' ? 'new row' : 'change'}. A row that stays below the saved cursor is never read. Use an update time, or a type that reads everything.`,
    );
  }
  return warnings;
}

const looksRising = (name: string, { group }: SyncTypeRow): boolean =>
  UPDATE_TIME.test(name) || COUNTER.test(name) || (group === 'append' && ARRIVAL.test(name));

/** For a table that holds rows. `sourceNames` are the stream's columns, as far as they are known. */
export function backfillWarnings(before: Table, after: Table, sourceNames: string[]): SettingsWarning[] {
  const known =
    sourceNames.length > 0 ? sourceNames : [...(before.excludeColumns ?? []), ...(after.columns ?? [])];
  const gone = (before.columns ?? []).filter((name) => sourceNames.length > 0 && !sourceNames.includes(name));
  const wasSelected = (name: string): boolean =>
    isSelected(before, name, sourceNames) ||
    gone.some((former) => lakeColumnName(before, former) === lakeColumnName(after, name));
  const newlySelected = [...new Set(known)].filter(
    (name) => isSelected(after, name, sourceNames) && !wasSelected(name),
  );
  if (newlySelected.length === 0) return [];
  const message = `Table "${after.id}" now selects ${newlySelected.join(', ')}. Stored rows hold null there until they are read again. Reset the table to backfill them.`;
  return [
    {
      code: 'RESET_TO_BACKFILL',
      message,
      path: ['tables', after.id],
      details: { table: after.id },
      remedy: { action: 'reset', id: after.id },
    },
  ];
}
