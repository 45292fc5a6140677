import type { PersonId } from '../channel/message.ts';
import type { CallStatus } from '../store/generated/enums.ts';
import type { Json, JsonObject } from '../support/json.ts';
import type { Need } from '../tools/tool.ts';

/** Whose approval a call needs, and where they are asked. */
export type Approval = {
  approvers: string[];
  quorum: number;
  /** Whether the requester's own click counts, if they are among the approvers. */
  requesterCounts: boolean;
  /** Who joins the approvers if the call still waits after `after` milliseconds. */
  backup?: { after: number; approvers: string[] };
  /** False when the requester's chat shows only the outcome. */
  here: boolean;
  /** The other places that get the card. */
  copies: ({ channel: string } | { direct: PersonId })[];
  /** Who changed the arguments from those that were asked for. */
  editedBy?: string;
};

/** One person's approval of one attempt, by a click or through their standing permission. */
export type Vote = { person: PersonId; name: string; at: string; attempt: number; permission?: string };

/** An `AgentToolExecution` row as JSON. */
export type Call = {
  id: string;
  turnId: number;
  channel: string;
  step: number;
  position: number;
  requester: PersonId;
  bot: string;
  tool: string;
  fingerprint: string | null;
  account: string | null;
  arguments: JsonObject;
  status: CallStatus;
  approval: Approval;
  votes: Vote[];
  /** Null while it waits for another bot. `held` means that a worker keeps the call open for the answer. */
  need: (Need & { held?: boolean; answer?: Json }) | null;
  revision: number;
  round: number;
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

export const needsVotes = ({ status }: Call): boolean => status === 'pending' || status === 'unknown';

export const waitsForBot = ({ status, need }: Call): boolean => status === 'waiting' && need === null;

export const needsPerson = (call: Call): boolean =>
  needsVotes(call) || (call.status === 'waiting' && call.need !== null);

/** A worker has it open, or had when it died. */
export const isOut = ({ status, need }: Call): boolean =>
  status === 'running' || (status === 'waiting' && !!need?.held);

/** Nothing more will happen to it, so the model can be told. */
export const isSettled = (call: Call): boolean =>
  !needsVotes(call) && call.status !== 'approved' && call.status !== 'running' && call.status !== 'waiting';

export const mayHaveRun = ({ status }: Call): boolean => status === 'unknown' || status === 'dismissed';

export const hasExpired = ({ expiresAt }: Call): boolean => expiresAt !== null && Date.parse(expiresAt) <= Date.now();

/** When its backup approvers are called in. */
export const backupAt = ({ status, approval: { backup }, createdAt }: Call): number =>
  status === 'pending' && backup ? Date.parse(createdAt) + backup.after : Number.POSITIVE_INFINITY;

/** When something happens to it if nobody acts. */
export const deadlineOf = (call: Call): number =>
  Math.min(backupAt(call), call.expiresAt ? Date.parse(call.expiresAt) : Number.POSITIVE_INFINITY);
