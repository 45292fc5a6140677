import type { Visit } from '../visit.ts';

export const GRANTS = ['authorization_code', 'refresh_token'];

/** RFC 9728. An endpoint is its own issuer, so its tokens have no other audience. */
export const resourceMetadata = ({ endpoint: { url }, botName }: Visit) => ({
  resource: url,
  resource_name: botName,
  authorization_servers: [url],
  bearer_methods_supported: ['header'],
});

/** RFC 8414. */
export const issuerMetadata = ({ endpoint: { url } }: Visit) => ({
  issuer: url,
  authorization_endpoint: `${url}/authorize`,
  token_endpoint: `${url}/token`,
  registration_endpoint: `${url}/register`,
  response_types_supported: ['code'],
  grant_types_supported: GRANTS,
  code_challenge_methods_supported: ['S256'],
  token_endpoint_auth_methods_supported: ['none'],
  client_id_metadata_document_supported: true,
  authorization_response_iss_parameter_supported: true,
});
