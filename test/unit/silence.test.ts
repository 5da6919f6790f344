/** The race between a late answer and the check for a silent server is too narrow to hit with a real one. */
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { unlessSilent } from '../../functions/connectors/database/silence.ts';

const address = { product: 'MySQL', host: 'db', port: 3306, parameters: new Map([['answer_timeout', '1']]) };
const session = { bytesReceived: () => 0, identity: () => ({}) };

/** The server says that the session is idle, and `onAsked` is called just then. */
const dialectOf = (onAsked) => ({
  openSession: async () => ({ stateOf: async () => onAsked() ?? 'idle', close: async () => {} }),
});

test('an answer that was on its way when the server was asked about the session still counts', async () => {
  let send;
  const answer = new Promise((resolve) => {
    send = () => void sleep(20, 'rows').then(resolve);
  });
  expect(await unlessSilent(answer, session, dialectOf(send), address)).toBe('rows');
});

test('an idle session whose answer never comes is unreachable', async () => {
  const waiting = unlessSilent(
    new Promise(() => {}),
    session,
    dialectOf(() => {}),
    address,
  );
  await expect(waiting).rejects.toMatchObject({ code: 'SOURCE_UNREACHABLE' });
});
