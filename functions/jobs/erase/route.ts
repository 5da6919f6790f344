/** Cuts an erase into its two rounds. Each takes only the files whose statistics allow a match. */
import type { DataFile } from '../../columns/files/data-file.ts';
import { workFolder } from '../../lake/paths.ts';
import { groupBy, listFiles } from '../../lake/scan.ts';
import { storedKey } from '../../lake/stored-columns.ts';
import { type LakeTable, openTable } from '../../lake/table.ts';
import type { ObjectStore } from '../../platform/ports.ts';
import { unseal } from '../../platform/sealing.ts';
import { packFiles } from '../../rewrite/copy/pieces.ts';
import { mayHoldKeys, mayHoldValues } from '../../rewrite/erase/candidates.ts';
import type {
  ErasureContext,
  RemoveOutput,
  RemovePiece,
  SearchOutput,
  SearchPiece,
} from '../../rewrite/erase/types.ts';
import { fieldType, openWanted, requireFewKeys } from '../../rewrite/erase/wanted.ts';
import { keyFromText } from '../../rewrite/keys.ts';
import { asInput } from '../../rewrite/types.ts';
import { readHashKey } from '../../settings/tables/hash-key.ts';
import { writeSealed } from '../../state/erasure-request.ts';
import { newToken } from '../../state/ids.ts';
import { readOutputs } from '../../state/steps.ts';
import type { StepRecord } from '../../state/types.ts';
import type { Round, StepContext } from '../job.ts';
import { storedTarget } from '../stored-target.ts';
import { searchedFiles } from './searched-files.ts';
import type { ErasePlan } from './types.ts';

export async function routeErase(
  context: StepContext<ErasePlan>,
  steps: StepRecord[],
  round: number,
): Promise<Round> {
  const table = await openTable(context.platform, context.run.table);
  if (!table) return { pieces: [], isLast: true };
  if (round === 0) return { pieces: await searchPieces(context, table), isLast: false };
  const { found } = await readRounds(context.platform.store, steps);
  return { pieces: await removePieces(context, table, found), isLast: true };
}

export async function readRounds(
  store: ObjectStore,
  steps: StepRecord[],
): Promise<{ found: SearchOutput['found'][]; removals: RemoveOutput[] }> {
  const merged = steps.filter(({ stage }) => stage === 'merge');
  const outputs = await readOutputs<SearchOutput | RemoveOutput>(store, merged);
  return {
    found: outputs.flatMap((output) => ('found' in output ? output.found : [])),
    removals: outputs.filter((output) => 'removed' in output),
  };
}

const contextOf = ({ hashKey, values, key }: ErasePlan): ErasureContext => ({ hashKey, values, key });

async function searchPieces(
  { platform, plan }: StepContext<ErasePlan>,
  table: LakeTable,
): Promise<SearchPiece[]> {
  const wanted = await openWanted(platform, plan);
  const searched = await searchedFiles(platform.store, table, plan);
  const alike = groupBy(searched, ({ files, ...rest }) => JSON.stringify(rest));
  return [...alike.values()].flatMap((groups) => {
    const { layout, fieldIds, isPresent } = groups[0] as (typeof groups)[number];
    const tests = layout.columns.map((field) =>
      mayHoldValues(
        field,
        wanted.valuesIn(field).map(([value]) => value),
      ),
    );
    const strayIdsOf = ({ stats }: DataFile): number[] =>
      Object.keys(stats)
        .map(Number)
        .filter((id) => fieldIds && !fieldIds.includes(id));
    const candidates = groups
      .flatMap(({ files }) => files)
      .filter((file) => strayIdsOf(file).length > 0 || tests.some((mayHold) => mayHold(file)));
    return packFiles(platform.limits, candidates, (file) => [file]).map((files) => ({
      kind: 'search',
      ...contextOf(plan),
      layout,
      name: plan.column.name,
      mayBeGone: !isPresent,
      files: files.map((file) => ({ ...asInput(file), strayIds: strayIdsOf(file) })),
    }));
  });
}

async function removePieces(
  { platform: { store, secrets, limits }, run, plan }: StepContext<ErasePlan>,
  table: LakeTable,
  found: SearchOutput['found'][],
): Promise<RemovePiece[]> {
  const hashKey = await readHashKey(secrets, plan.hashKey);
  const repeated = found.flatMap(({ keys }) => unseal<string[][]>(hashKey, keys));
  const keys = [...new Map(repeated.map((texts) => [JSON.stringify(texts), texts])).values()];
  requireFewKeys(keys.length);
  const keysSealedIn =
    keys.length > 0 ? `${workFolder(run.table, run.runId)}keys-${newToken()}.sealed` : undefined;
  if (keysSealedIn) await writeSealed(store, keysSealedIn, hashKey, keys);

  const types = plan.key.map(fieldType);
  const mayHoldKey = mayHoldKeys(
    plan.key,
    keys.map((texts) => keyFromText(types, texts)),
  );
  const columnsOf = new Map(found.flatMap(({ files }) => files).map(({ key, columns }) => [key, columns]));
  const candidates = (await listFiles(store, table)).filter(
    (file) => columnsOf.has(file.key) || mayHoldKey(file),
  );

  const target = storedTarget(table, { runId: run.runId, compression: plan.compression });
  const has = (name: string): boolean => target.systemColumns.includes(name);
  return packFiles(limits, candidates, (file) => [file]).map((files) => ({
    kind: 'remove',
    ...contextOf(plan),
    target,
    sortedBy: storedKey(table.fields, table.state),
    keysSealedIn,
    isCurrent: has('_active') ? '_active' : has('_deleted') ? 'NOT _deleted' : 'true',
    versionColumn: has('_snapshot_from') ? '_snapshot_from' : undefined,
    onlyCounts: Boolean(run.input.dryRun),
    files: files.map((file) => ({ file, columns: columnsOf.get(file.key) ?? [] })),
  }));
}
