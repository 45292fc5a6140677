// RFC 7009, which the MCP SDK does not have.
import { assertSecureTokenEndpoint, selectClientAuthMethod } from '@modelcontextprotocol/client';
import { z } from 'zod';
import type { ServerSettings } from '../settings/schema.ts';
import type { Authority, Grant } from './account.ts';
import { clientOf, timed } from './oauth.ts';

const revocationMetadata = z.object({
  revocation_endpoint: z.url(),
  revocation_endpoint_auth_methods_supported: z.array(z.string()).optional(),
  token_endpoint_auth_methods_supported: z.array(z.string()).default([]),
});

/** Says whether the issuer revoked the grant. Both tokens are sent, since ending one need not end the other. */
export async function revoke(send: typeof fetch, server: ServerSettings, grant: Grant): Promise<boolean> {
  const { authority, token, renewal } = grant;
  const metadata = authority && revocationMetadata.safeParse(await metadataOf(timed(send), authority)).data;
  if (!metadata) return false;
  assertSecureTokenEndpoint(metadata.revocation_endpoint);

  const client = clientOf(server, authority);
  const methods = metadata.revocation_endpoint_auth_methods_supported ?? metadata.token_endpoint_auth_methods_supported;
  const method = selectClientAuthMethod(client, methods);
  const { client_id, client_secret = '' } = client;
  const isBasic = method === 'client_secret_basic';
  const headers = new Headers({ 'content-type': 'application/x-www-form-urlencoded' });
  if (isBasic) headers.set('authorization', `Basic ${btoa(`${client_id}:${client_secret}`)}`);
  const inBody = !isBasic && { client_id, ...(method === 'client_secret_post' && { client_secret }) };

  const post = async (token: string, token_type_hint: string) => {
    const body = String(new URLSearchParams({ token, token_type_hint, ...inBody }));
    const response = await timed(send)(metadata.revocation_endpoint, { method: 'POST', headers, body });
    await response.body?.cancel();
    return response.ok;
  };
  // The refresh token is the one that counts: not every issuer can revoke an access token, which soon expires.
  const [refresh, access] = await Promise.all([
    renewal && post(renewal.refreshToken, 'refresh_token'),
    post(token, 'access_token'),
  ]);
  return refresh ?? access;
}

/** Of an OpenID provider's metadata the SDK keeps only the fields that it knows, so that is read again. */
async function metadataOf(send: typeof fetch, { metadata }: Authority): Promise<unknown> {
  if (!metadata || 'revocation_endpoint' in metadata || !('jwks_uri' in metadata)) return metadata;
  return (await send(`${metadata.issuer.replace(/\/$/, '')}/.well-known/openid-configuration`)).json();
}
