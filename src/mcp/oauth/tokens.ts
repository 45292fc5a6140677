import { randomBytes } from 'node:crypto';
import OAuth2Server from '@node-oauth/oauth2-server';
import type { Person } from '../../channel/message.ts';
import { removedSince } from '../../people/removals.ts';
import { audit } from '../../store/audit.ts';
import type { McpSignIn } from '../../store/generated/client.ts';
import { hashOf, randomToken } from '../../support/token.ts';
import type { Visit } from '../visit.ts';
import { GRANTS } from './metadata.ts';
import type { Authorization } from './requests.ts';

const CODE_LIFETIME_MS = 60_000;
/** An app with several calls in flight may refresh twice. Any later, a spent token means that someone has a copy. */
const REPLAY_GRACE_MS = 60_000;

type Grant = Authorization & { person: Person };

/** The library's `user`: a confirmed request or a refresh token, whichever is being spent. */
type Holder = { family: string } & ({ grant: Grant } | { refreshHash: string });

/** Short, since people type it to end a sign-in. */
const newId = () => randomBytes(6).toString('hex');

const grantNote = ({ endpoint }: Visit, code: string) => `mcp-grant:${hashOf(`${endpoint.url} ${code}`)}`;

/** Makes a confirmed request's code good for tokens. */
export const saveGrant = (visit: Visit, grant: Grant) =>
  visit.core.notes.set(grantNote(visit, grant.authorizationCode), grant, CODE_LIFETIME_MS);

type Model = Omit<
  OAuth2Server.AuthorizationCodeModel & OAuth2Server.RefreshTokenModel,
  'getAccessToken' | 'saveAuthorizationCode'
>;

/** The storage behind one endpoint's token requests. Only hashes are kept. */
export function tokenModel(visit: Visit, verifier = ''): Model {
  const { core, endpoint, botName: bot } = visit;
  const { mcpSignIn } = core.database.prisma;
  // Every client is public, and the library holds each code and token to the one that it was issued to.
  const clientOf = (id: string) => ({ id, grants: GRANTS });
  // So a spent code still leads to its sign-in, but only with its verifier: seeing the code is not enough to end that.
  const familyFrom = (code: string) => hashOf(`${code} ${verifier}`);
  const signInOf = (family: string) =>
    mcpSignIn.findUnique({ where: { familyHash: hashOf(family), endpointId: endpoint.id } });

  async function endAfterReplay({ id, person, clientName }: McpSignIn, spent: 'code' | 'token') {
    await mcpSignIn.deleteMany({ where: { id } });
    await audit(core.database, person, `was signed out, since a spent ${spent} was used`, { bot, app: clientName });
  }

  return {
    getClient: async (id) => clientOf(hashOf(id)),
    generateRefreshToken: async (_client, { family }) => `${family}.${randomToken()}`,

    async getAuthorizationCode(code) {
      const grant = await core.notes.get<Grant>(grantNote(visit, code));
      if (!grant) {
        const signIn = await signInOf(familyFrom(code));
        if (signIn) await endAfterReplay(signIn, 'code');
        return undefined;
      }
      const user: Holder = { family: familyFrom(code), grant };
      const expiresAt = new Date(Date.now() + CODE_LIFETIME_MS);
      return { ...grant, codeChallengeMethod: 'S256', expiresAt, client: clientOf(grant.clientId), user };
    },

    revokeAuthorizationCode: async (code) => Boolean(await core.notes.take(grantNote(visit, code.authorizationCode))),

    async getRefreshToken(refreshToken) {
      const [family = ''] = refreshToken.split('.');
      const signIn = await signInOf(family);
      if (!signIn) return undefined;
      const { clientId, refreshHash, refreshedAt, expiresAt } = signIn;
      if (refreshHash === hashOf(refreshToken)) {
        const user: Holder = { family, refreshHash };
        return { refreshToken, refreshTokenExpiresAt: expiresAt, client: clientOf(clientId), user };
      }
      if (Date.now() - refreshedAt.getTime() > REPLAY_GRACE_MS) await endAfterReplay(signIn, 'token');
      return undefined;
    },

    // `saveToken` replaces the old token in one guarded update, so a crash in between signs nobody out.
    revokeToken: async () => true,

    async saveToken(token, client, user) {
      const holder = user as Holder;
      const familyHash = hashOf(holder.family);
      const data = {
        accessHash: hashOf(token.accessToken),
        accessExpiresAt: token.accessTokenExpiresAt,
        refreshHash: hashOf(token.refreshToken),
        refreshedAt: new Date(),
        expiresAt: token.refreshTokenExpiresAt,
      };
      if ('grant' in holder) {
        const { person, clientId, clientName, redirectHost, askedAt } = holder.grant;
        const parties = { endpointId: endpoint.id, person: person.id, personName: person.name, clientId, clientName };
        await mcpSignIn.deleteMany({ where: { expiresAt: { lt: new Date() } } });
        await mcpSignIn.create({ data: { id: newId(), familyHash, redirectHost, ...parties, ...data } });
        if (await removedSince(core, person.id, askedAt)) {
          await mcpSignIn.deleteMany({ where: { familyHash } });
          throw new OAuth2Server.InvalidGrantError('Invalid grant: the person was removed during the sign-in');
        }
        await audit(core.database, person.id, 'signed in over MCP', { bot, app: clientName, redirectHost });
      } else {
        const { count } = await mcpSignIn.updateMany({ where: { familyHash, refreshHash: holder.refreshHash }, data });
        if (count === 0) throw new OAuth2Server.InvalidGrantError('Invalid grant: refresh token is invalid');
      }
      return { ...token, accessToken: token.accessToken, client, user };
    },
  };
}
