// Address, then sign-in, then a test. Nothing is stored in the settings until the server has answered.
import { hasAccounts } from '../accounts/account.ts';
import { MAIN_BOT } from '../agent/bots.ts';
import type { Button, Field, FormValues, Reply } from '../channel/content.ts';
import type { Action, Caller } from '../commands/action.ts';
import { say } from '../commands/reply.ts';
import type { ServerSettings } from '../settings/schema.ts';
import { maskAddress } from '../settings/secrets.ts';
import { checkShape } from '../settings/validate.ts';
import { UserError } from '../support/errors.ts';
import { SignInNeeded } from '../tools/tool.ts';
import { checkAddress } from './address.ts';
import { named } from './changes/named.ts';
import { addServer, checkServerName, setServer } from './changes/servers.ts';
import { offerTools } from './pick-tools.ts';
import { card, change, stepState, textIn } from './steps.ts';

type Auth = ServerSettings['auth'];
export type Draft = {
  name?: string;
  url?: string;
  auth?: Auth;
  /** It replaces the server of that name. */
  exists?: boolean;
};
type Addressed = Draft & { name: string; url: string };

const drafts = stepState<Draft>('server-draft');

const HEADER: Field = { name: 'name', type: 'text', label: 'Header name', initial: 'X-Api-Key' };
const CLIENT: Field[] = [
  { name: 'clientId', type: 'text', label: 'Client ID' },
  { name: 'clientSecret', type: 'secret', label: 'Client secret', optional: true },
  { name: 'scopes', type: 'text', label: 'Scopes', hint: 'Separated by spaces', optional: true },
];

/** The ways to sign in. Each field fills in the setting of its name. */
const WAYS: { label: string; type: Auth['type']; account?: 'shared' | 'personal'; fields?: Field[] }[] = [
  { label: 'No key', type: 'none' },
  {
    label: 'Bearer token',
    type: 'bearer',
    account: 'shared',
    fields: [{ name: 'token', type: 'secret', label: 'Token' }],
  },
  {
    label: 'API key',
    type: 'header',
    account: 'shared',
    fields: [HEADER, { name: 'value', type: 'secret', label: 'Key' }],
  },
  { label: 'OAuth', type: 'oauth', account: 'shared' },
  { label: 'OAuth with client ID', type: 'oauth', account: 'shared', fields: CLIENT },
  { label: 'Own token', type: 'bearer', account: 'personal' },
  { label: 'Own API key', type: 'header', account: 'personal', fields: [HEADER] },
  { label: 'Own OAuth', type: 'oauth', account: 'personal' },
  { label: 'Own OAuth with client ID', type: 'oauth', account: 'personal', fields: CLIENT },
];

/** Starts the wizard with what was typed in a command. */
export async function beginWizard(caller: Caller, draft: Draft): Promise<Reply> {
  if (draft.url && draft.url !== maskAddress(draft.url)) {
    throw new UserError(
      'That address seems to hold a key. Delete your message, and run the command without it to get a form.',
    );
  }
  if (draft.name) checkDraftName(caller, draft.name, draft);
  return draft.name && draft.url ? askForAuth(caller, draft as Addressed) : askForAddress(caller, draft);
}

function checkDraftName({ settings }: Caller, name: string, { exists }: Draft): void {
  if (exists) named('server', name, settings.servers);
  else checkServerName(settings, name);
}

async function askForAddress({ core }: Caller, draft: Draft): Promise<Reply> {
  const initial = draft.url === maskAddress(draft.url ?? '') ? draft.url : undefined;
  const fields: Field[] = [
    // Never a single text field, which a platform may ask for as a message: an address can hold a key.
    {
      name: 'url',
      type: draft.exists ? 'secret' : 'text',
      label: 'Address',
      hint: 'Like https://mcp.example.com/mcp',
      initial,
    },
  ];
  if (!draft.exists)
    fields.unshift({ name: 'name', type: 'text', label: 'Name', hint: 'Like orders', initial: draft.name });
  const action = `server-address:${await drafts.save(core, draft)}`;
  return {
    form: { action, title: draft.exists ? `Move ${draft.name}` : 'Add a tool server', submitLabel: 'Next', fields },
  };
}

export async function askForAuth(caller: Caller, draft: Addressed): Promise<Reply> {
  checkAddress(caller.core, draft.url);
  const token = await drafts.save(caller.core, draft);
  const buttons = (personal: boolean): Button[] =>
    WAYS.flatMap(({ label, account }, way) =>
      (account === 'personal') === personal ? [{ label, action: `server-auth:${token}:${way}` }] : [],
    );
  return card(`How does Errand sign in to ${draft.name}?`, 'With one account for everyone:', buttons(false), {
    text: 'Or each person with their own:',
    buttons: buttons(true),
  });
}

function authFrom({ type, account, fields = [] }: (typeof WAYS)[number], values: FormValues | undefined): Auth {
  const given = Object.fromEntries(fields.map(({ name }) => [name, textIn(values, name)]));
  return {
    type,
    ...(account && { account }),
    ...given,
    ...(given.scopes && { scopes: given.scopes.split(/[\s,]+/) }),
  } as Auth;
}

const ifUserError = (error: unknown) => (error instanceof UserError ? error : Promise.reject(error));

async function testAndStore(caller: Caller, draft: Addressed): Promise<Reply> {
  const { core } = caller;
  const { name, url, auth, exists } = draft;
  const earlier = exists ? named('server', name, (await core.settings.document()).servers) : {};
  const server = checkShape({ servers: { [name]: { ...earlier, url, auth } } }).servers[name] as ServerSettings;
  const failure = await core.toolbox.test(server).then(() => undefined, ifUserError);
  const awaitsSignIn = failure instanceof SignInNeeded && hasAccounts(server);
  if (failure && !awaitsSignIn) return offerRetry(caller, draft, failure.message);

  await change(caller, (document) => (exists ? setServer : addServer)(document, name, { url, auth }));
  if (failure) return askToSignIn(name);
  if (exists) return say(`${name} answers, and the change is saved.`);
  const saved = say(`${name} answers, and is saved. \`/errand server tools ${name}\` picks its tools at any time.`);
  // The server is saved, so a failure now must not read as if nothing had changed.
  const offer = await offerTools(caller, name, MAIN_BOT).catch(ifUserError);
  return offer instanceof UserError
    ? say(`${name} is saved, but has no tool to offer. ${offer.message}`)
    : { ...saved, ...offer };
}

async function offerRetry({ core }: Caller, draft: Addressed, problem: string): Promise<Reply> {
  const token = await drafts.save(core, draft);
  const buttons = Object.entries({ test: 'Test again', auth: 'Change sign-in', address: 'Change address' }).map(
    ([step, label]) => ({ label, action: `server-retry:${token}:${step}` }),
  );
  return {
    ...say(problem),
    ...card(`Could not connect to ${draft.name}`, 'Nothing was saved.', buttons),
    failed: true,
  };
}

const askToSignIn = (name: string): Reply => ({
  ...say(`${name} is saved, and needs a sign-in. Use \`/errand account connect ${name}\`.`),
  ...card('Once you have signed in', `Continue here, or with /errand server tools ${name}`, [
    { label: 'Continue', style: 'primary', action: `server-tools:${name}` },
  ]),
});

export const wizardActions: Record<string, Action> = {
  async 'server-address'(context, [token]) {
    const draft = await drafts.read(context.core, token);
    const name = (draft.exists ? draft.name : textIn(context.values, 'name')) ?? '';
    checkDraftName(context, name, draft);
    // A key that was given for another address is not carried along.
    return askForAuth(context, { name, url: textIn(context.values, 'url') ?? '', exists: draft.exists });
  },

  async 'server-auth'(context, [token, index]) {
    const draft = (await drafts.read(context.core, token)) as Addressed;
    const way = WAYS[Number(index)];
    if (!way) throw new UserError('This button no longer does anything.');
    const { label: title, fields } = way;
    if (!fields || context.values) return testAndStore(context, { ...draft, auth: authFrom(way, context.values) });
    return { form: { action: `server-auth:${token}:${index}`, title, submitLabel: 'Test connection', fields } };
  },

  async 'server-retry'(context, [token, step]) {
    const draft = (await drafts.read(context.core, token)) as Addressed;
    return (step === 'test' ? testAndStore : step === 'auth' ? askForAuth : askForAddress)(context, draft);
  },

  'server-tools': (context, [name = '']) => offerTools(context, name, MAIN_BOT),
};
