import type { PersonId } from '../channel/message.ts';
import type { CallStatus } from '../store/generated/enums.ts';
import type { JsonObject } from '../support/json.ts';

export type Deciders = 'requester' | 'admins';

/** An `AgentToolExecution` row as JSON. */
export type Call = {
  id: string;
  turnId: number;
  step: number;
  position: number;
  requester: PersonId;
  bot: string;
  tool: string;
  fingerprint: string | null;
  account: string | null;
  arguments: JsonObject;
  status: CallStatus;
  deciders: Deciders;
  card: string | null;
  attempts: number;
  decidedBy: PersonId | null;
  deciderName: string | null;
  result: string | null;
  files: number;
  createdAt: string;
  /** Set only while it waits for a person. */
  expiresAt: string | null;
  decidedAt: string | null;
  startedAt: string | null;
  finishedAt: string | null;
};

export const needsPerson = ({ status }: Call): boolean => status === 'pending' || status === 'unknown';

/** Nothing more will happen to it, so the model can be told. */
export const isSettled = (call: Call): boolean =>
  !needsPerson(call) && call.status !== 'approved' && call.status !== 'running';

export const hasExpired = ({ expiresAt }: Call): boolean => expiresAt !== null && Date.parse(expiresAt) <= Date.now();

export const mayHaveRun = ({ status }: Call): boolean => status === 'unknown' || status === 'dismissed';

export const splitToolId = (id: string) => ({
  server: id.slice(0, Math.max(0, id.indexOf('/'))),
  name: id.slice(id.indexOf('/') + 1),
});
